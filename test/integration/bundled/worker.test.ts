import { once } from 'node:events'
import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { kill } from '../../support/bridge-client.ts'
import { shell } from '../../support/mock-model.ts'
import { isRunning, KEY, setUp } from './setup.ts'

test('the coder reads, edits, creates and runs in its folder, and asks about each call', async () => {
  const { spawn, project, mock } = await setUp({ 'notes.txt': 'alpha\nbeta\n' })
  const { client } = await spawn()
  client.answer = ({ toolCall }) => (toolCall.title?.includes('rejected') ? 'reject_once' : 'allow_once')
  await client.open(project)

  expect(await client.prompt('LAB:tools')).toMatchObject({
    stopReason: 'end_turn',
    usage: { inputTokens: 700, outputTokens: 140 },
  })

  const path = join(project, 'notes.txt')
  expect(readFileSync(path, 'utf8')).toBe('alpha\nBETA\n')
  expect(readdirSync(project)).toEqual(['allowed.txt', 'new.txt', 'notes.txt'])
  expect(client.asked.map(({ toolCall }) => toolCall)).toMatchObject([
    { name: 'read_file', kind: 'read', locations: [{ path }] },
    {
      name: 'edit',
      kind: 'edit',
      locations: [{ path, line: 2 }],
      content: [{ type: 'diff', path, oldText: 'alpha\nbeta\n', newText: 'alpha\nBETA\n' }],
    },
    { name: 'write_file', kind: 'edit', content: [{ oldText: null, newText: 'fresh file\n' }] },
    { name: 'bash', kind: 'execute', rawInput: { command: 'ls' } },
    { name: 'bash' },
    { name: 'bash' },
  ])
  expect(client.calls.map(({ status }) => status)).toEqual([...Array(5).fill('completed'), 'failed'])
  expect(client.calls[4]).toMatchObject({ output: 'one\ntwo', rawOutput: { exitCode: 0 } })
  expect(client.said('agent_thought_chunk')).toBe('I should read the notes first.')
  expect(mock.strays).toEqual([])
})

test('a session of 60 turns replays whole, and goes on with its context, after the worker is killed', async () => {
  const { spawn, project, mock } = await setUp({ 'notes.txt': 'alpha\n' })
  mock.scripts.turn = ({ step, prompts }) =>
    step ? { text: `answer ${prompts.length};` } : { tool: 'read', path: 'notes.txt' }
  const first = await spawn()
  const { sessionId } = await first.client.open(project)
  const turns = Array.from({ length: 60 }, (_, index) => index + 1)
  for (const turn of turns) await first.client.prompt(`LAB:turn ${turn};`)
  await kill(first.child)

  const { client } = await spawn()
  await client.reopen('load', sessionId, project)

  const replayed = client.updates.map(({ sessionUpdate }) => sessionUpdate)
  expect(replayed.filter((kind) => kind !== 'available_commands_update')).toEqual(
    turns.flatMap(() => ['user_message_chunk', 'tool_call', 'agent_message_chunk']),
  )
  expect(client.said('user_message_chunk')).toBe(turns.map((turn) => `LAB:turn ${turn};`).join(''))
  expect(client.said()).toBe(turns.map((turn) => `answer ${turn};`).join(''))
  expect(client.calls[0]).toMatchObject({ status: 'completed', output: '1\talpha\n' })
  await client.prompt('LAB:turn 61;')
  expect(client.said()).toBe('answer 61;')
})

test('a killed worker takes its commands with it, and the interrupted session goes on', async () => {
  const { spawn, project, mock } = await setUp()
  mock.scripts.wait = [shell('sleep 60 & echo "pid $!"; wait')]
  const first = await spawn()
  const { sessionId } = await first.client.open(project)
  first.client.prompt('LAB:wait').catch(() => {})
  await first.client.until(() => first.client.calls[0]?.output)
  const pid = Number(/pid (\d+)/.exec(first.client.calls[0].output)![1])
  expect(isRunning(pid)).toBe(true)

  await kill(first.child)

  await expect.poll(() => isRunning(pid)).toBe(false)
  const { client } = await spawn()
  await client.reopen('resume', sessionId, project)
  await client.prompt('LAB:hello')
  expect(mock.requests.at(-1)!.body.messages.map(({ role }: any) => role)).toEqual([
    'system',
    'user',
    'assistant',
    'user',
  ])
})

test('commands see no model key and no ELECTRON_RUN_AS_NODE, and the worker exits when its input ends', async () => {
  const { spawn, project, mock } = await setUp()
  mock.scripts.env = [shell('env'), { text: 'Done.' }]
  const keys = { MOCK_KEY: 'named', COPY: KEY, ANTHROPIC_API_KEY: 'standard', ELECTRON_RUN_AS_NODE: '1' }
  const { client, child } = await spawn({}, { ...keys, ORDINARY: 'kept' })
  await client.open(project)

  await client.prompt('LAB:env')

  const names = client.calls[0].output.split('\n').map((line: string) => line.split('=')[0])
  expect(names).toContain('ORDINARY')
  expect(names.filter((name: string) => name in keys)).toEqual([])
  child.stdin.end()
  expect(await once(child, 'exit')).toEqual([0, null])
})

test('a conversation is stored privately in one folder, which a worker with no model can delete', async () => {
  const { start, root } = await setUp()
  const first = await start()
  await first.prompt('LAB:hello')
  const folder = join(root, 'store', first.sessionId)
  expect(statSync(folder).mode & 0o777).toBe(0o700)
  expect(readdirSync(folder).map((name) => statSync(join(folder, name)).mode & 0o777)).toEqual([0o600, 0o600, 0o600])

  await (await start({ models: {} })).request('session/delete', { sessionId: first.sessionId })

  expect(existsSync(folder)).toBe(false)
})

test('a worker picks up the turns that another has added to the same session', async () => {
  const { start, project, mock } = await setUp()
  const [first, second] = [await start(), await start()]
  await first.prompt('LAB:hello one')
  await second.reopen('resume', first.sessionId, project)
  await second.prompt('LAB:hello two')

  await first.prompt('LAB:hello three')

  expect(mock.requests.at(-1)!.prompts.join()).toMatch(/one.*two.*three/)
})
