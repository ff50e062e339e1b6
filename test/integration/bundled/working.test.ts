import { once } from 'node:events'
import { chmodSync } from 'node:fs'
import { createServer, type ServerResponse } from 'node:http'
import type { AddressInfo } from 'node:net'
import { join } from 'node:path'
import { expect, onTestFinished, test, vi } from 'vitest'
import { findBash } from '../../../agents/tools/find-bash.ts'
import { isRunning, setUp } from './setup.ts'

const call = (name: string, args: object) => ({ name, args })

test('a job runs on after its call, is read piece by piece, and is stopped', async () => {
  const { start, write } = await setUp()
  const { use } = await start()
  const command = 'until [ -e go ]; do sleep 0.02; done; echo "ready $$"; sleep 60'
  const id = /^Job (\w+) has been running/.exec((await use('bash', { command, background: true })).result)![1]

  write('go', '')
  const pid = Number(/ready (\d+)/.exec((await use('job', { id, until: 'ready' })).result)![1])
  expect((await use('job', { id })).result).toContain('No new output')
  expect(isRunning(pid)).toBe(true)

  expect((await use('job', { id, stop: true })).result).toContain('has ended')
  expect(isRunning(pid)).toBe(false)
  expect((await use('job', { id: 'other' })).result).toContain('no job other')
})

test("commands, jobs, searches and git all start behind the session's prefix, with its variables", async () => {
  const { start, project, root, write } = await setUp({ '.git/HEAD': '' })
  write('../wrap', `echo "$MARK $(basename "$1")" >> ${root}/started; exec "$@"`)
  const client = await start()
  await client.open(project, [], {
    weft: { commands: { prefix: ['/bin/sh', join(root, 'wrap')], env: { MARK: 'm' } } },
  })

  await client.use('grep', { pattern: 'x' })

  const { result } = await client.use('bash', { command: 'sort -u ../started' })
  expect(result).toBe('m git\nm rg\nm sh')
})

test('the reads of one answer run at once, and a change waits for them and holds back what follows', async () => {
  const waiting: ServerResponse[] = []
  const server = createServer((_, response) => waiting.push(response) === 2 && waiting.map((one) => one.end('page')))
  await once(server.listen(0, '127.0.0.1'), 'listening')
  onTestFinished(() => void server.close())
  const get = call('fetch', { url: `http://127.0.0.1:${(server.address() as AddressInfo).port}` })
  const read = call('read_file', { path: 'a' })
  const { start, mock } = await setUp({ a: 'old' })
  mock.scripts.all = [
    { calls: [get, get, read, call('bash', { command: 'sleep 0.1; printf new > a' }), read] },
    { text: 'Done.' },
  ]

  await (await start()).prompt('LAB:all')

  expect(mock.requests[1]!.results).toMatchObject([
    '"page"',
    '"page"',
    '"1\\told\\n"',
    expect.anything(),
    '"1\\tnew\\n"',
  ])
})

test.each([
  ['one call', ['a']],
  ['two calls by turns', ['a', 'b']],
])('a model that repeats %s to no effect is told, and then stopped', async (_, paths) => {
  const { start, mock } = await setUp({ a: '', b: '' })
  mock.scripts.loop = ({ step }) => ({ calls: [call('read_file', { path: paths[step % paths.length] })] })
  const client = await start()

  await expect(client.prompt('LAB:loop')).rejects.toThrow('in a loop')

  expect(mock.requests.findIndex(({ raw }) => raw.includes('same results'))).toBe(4 * paths.length)
  expect(mock.requests).toHaveLength(8 * paths.length)
  expect(await client.prompt('LAB:hello')).toMatchObject({ stopReason: 'end_turn' })
})

test('the same call with another result each time is no loop', async () => {
  const { start, mock } = await setUp()
  const count = call('bash', { command: 'echo >> n; wc -l < n' })
  mock.scripts.count = ({ step }) => (step < 9 ? { calls: [count] } : { text: 'Done.' })
  await (await start()).prompt('LAB:count')
  expect(mock.requests.at(-1)!.raw).not.toContain('same results')
})

test('a question reaches the user as a form, and the model goes on when nobody answers', async () => {
  const { start } = await setUp()
  const client = await start({}, { clientCapabilities: { elicitation: { form: {} } } })
  const question = { question: 'Which database?', options: ['SQLite', 'Postgres'] }

  expect((await client.use('ask_user', question)).result).toContain('No answer came')
  client.fillIn = ({ message, requestedSchema }) => ({
    choice: requestedSchema.properties.choice.enum[1],
    answer: message,
  })
  expect((await client.use('ask_user', question)).result).toBe('The user answered: Postgres\nWhich database?')
  expect((await (await start()).use('ask_user', question)).result).toContain('No answer came')
})

test('the explorer can only read, asks about each call, and gives the coder nothing but its answer', async () => {
  const { start, mock } = await setUp({ a: 'a long file' })
  mock.scripts.look = [
    { calls: [call('read_file', { path: 'a' }), call('bash', { command: 'rm a' })] },
    { text: 'In a.' },
  ]
  const client = await start()

  expect((await client.use('explore', { question: 'LAB:look' })).result).toBe('In a.')

  expect(client.asked.map(({ toolCall }) => toolCall.name)).toEqual(['explore', 'read_file'])
  expect(mock.requests[2]).toMatchObject({
    tools: ['read_file', 'glob', 'grep'],
    raw: expect.stringContaining('a long file'),
  })
  expect(mock.requests[3]!.raw).not.toContain('a long file')
  expect(client.said()).toBe('Done.')
})

test("on Windows a line runs in Git's bash or not at all", async () => {
  const { project } = await setUp({ 'Git/cmd/git': '', 'Git/bin/bash.exe': '', 'System32/bash': '' })
  for (const program of ['Git/cmd/git', 'System32/bash']) chmodSync(join(project, program), 0o755)
  const [wsl, bash] = [join(project, 'System32'), join(project, 'Git/bin/bash.exe')]

  expect(findBash({ PATH: `${wsl}:${join(project, 'Git/cmd')}` }, 'win32')).toBe(bash)
  expect(findBash({ PATH: wsl, ProgramFiles: project }, 'win32')).toBe(bash)
  expect(() => findBash({ PATH: wsl }, 'win32')).toThrow('Git for Windows')
})

test("a stdio MCP server starts behind the session's prefix, is started again after it dies, and ends with the session", async () => {
  const { start, project } = await setUp()
  const client = await start()
  const args = [join(import.meta.dirname, '../../fixtures/bridge/mcp-server.ts')]
  const commands = { prefix: ['env', 'GIVEN=by the prefix'], env: {} }
  await client.open(project, [{ name: 'issues', command: process.execPath, args, env: [] }], { weft: { commands } })
  const inspect = async () => JSON.parse((await client.use('issues_read_file', {})).result)

  const first = await inspect()
  expect(first).toEqual({ pid: expect.any(Number), cwd: project, given: 'by the prefix' })
  process.kill(first.pid, 'SIGKILL')
  await vi.waitFor(() => expect(() => process.kill(first.pid, 0)).toThrow('ESRCH'), 30_000)

  const { pid } = await inspect()
  await client.request('session/close')
  expect([pid === first.pid, isRunning(pid)]).toEqual([false, false])
})

test("the model reads a command's output without its colours and the past states of its progress bar", async () => {
  const { use } = await (await setUp()).start()
  const command = String.raw`printf '10%%\r99%%\r\n\033[32mpassed\033[0m\n'`
  expect((await use('bash', { command })).result).toBe('99%\npassed')
})
