import { appendFileSync, readdirSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { SessionManager } from '@strands-agents/sdk'
import { LocalFileStorage } from '@strands-agents/sdk/storage'
import { expect, onTestFinished, test, vi } from 'vitest'
import { FileSessionStore, type StoredSession } from '../../../agents/bridge/index.ts'
import { connectTo, scratchFolder, text } from '../../support/bridge-client.ts'
import { call, calling, setUp } from './setup.ts'

const image = { type: 'image', mimeType: 'image/png', data: 'iVBORw0KGgo=' } as const
const scripts = { act: calling(call('act', { n: 1 })) }

const filesIn = (folder: string) =>
  readdirSync(folder, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile())

function captureErrors() {
  const spy = vi.spyOn(console, 'error').mockImplementation(() => {})
  onTestFinished(() => spy.mockRestore())
  return spy
}

/** Each call of the result is the same agent after a restart. */
async function restartable(keeps: { store?: boolean; manager?: boolean }) {
  const setup = await setUp(scripts)
  const folder = scratchFolder()
  const storage = new LocalFileStorage(join(folder, 'strands.data'))
  const restart = () =>
    connectTo(
      setup.app({
        agentFactory: (sessionId) =>
          setup.agent(keeps.manager ? { sessionManager: new SessionManager({ sessionId, storage }) } : {}),
        sessionStore: keeps.store ? new FileSessionStore(folder) : undefined,
      }),
    )
  const first = await restart()
  return { ...setup, folder, storage, restart, first, sessionId: (await first.open()).sessionId }
}

const ways = [{ manager: true }, { store: true }, { store: true, manager: true }]

test.each(ways)('load replays text, images and tool calls after a restart, with %o', async (keeps) => {
  const { first, restart, sessionId, sent } = await restartable(keeps)
  await first.prompt([text('LAB:act'), image])

  const client = await restart()
  await client.reopen('load', sessionId)

  expect(client.updates).toMatchObject([
    { sessionUpdate: 'user_message_chunk', content: text('LAB:act') },
    { sessionUpdate: 'user_message_chunk', content: image },
    {
      sessionUpdate: 'tool_call',
      name: 'act',
      rawInput: { n: 1 },
      status: 'completed',
      content: [{ content: text('act ran') }],
    },
    { sessionUpdate: 'agent_message_chunk', content: text('Done.') },
  ])
  await client.prompt('LAB:hi')
  expect(sent().body.messages).toHaveLength(5)
  expect(sent().raw).toContain(image.data)
})

test.each(ways)('resume works after a restart, and replays nothing, with %o', async (keeps) => {
  const { first, restart, sessionId, sent } = await restartable(keeps)
  await first.prompt('LAB:hi first')

  const client = await restart()
  await client.reopen('resume', sessionId)

  expect(client.updates).toEqual([])
  await client.prompt('LAB:hi')
  expect(sent().prompts[0]).toContain('first')
})

test.each(ways)('delete leaves no file, even of a session that is not live, with %o', async (keeps) => {
  const { first, restart, sessionId, folder } = await restartable(keeps)
  await first.prompt('LAB:hi')
  expect(filesIn(folder)).not.toEqual([])

  const client = await restart()
  await client.request('session/delete', { sessionId })

  expect(filesIn(folder)).toEqual([])
  await expect(client.reopen('load', sessionId)).rejects.toMatchObject({ code: -32002 })
})

test.each([{}, { manager: true }, { store: true, manager: true }])(
  "the replay is whole though Strands' window has dropped the first turns, with %o",
  async (keeps) => {
    const { first, restart, sessionId, sent } = await restartable(keeps)
    for (let turn = 0; turn < 12; turn++) await first.prompt(`LAB:act ${turn};${' '.repeat(6000)}`)
    expect(sent().raw).not.toContain('LAB:act 0;')

    const client = keeps.manager ? await restart() : first
    await client.reopen('load', sessionId)

    expect(client.said('user_message_chunk')).toMatch(/^LAB:act 0;.*LAB:act 11; *$/)
    expect(client.calls).toHaveLength(12)
    await client.prompt('LAB:hi')
    expect(sent().raw).toContain('LAB:act 11;')
  },
)

test('the list, the mode and the real times survive a restart and a load', async () => {
  const { first, restart, sessionId } = await restartable({ store: true })
  await first.prompt('LAB:hi')
  await first.request('session/set_mode', { modeId: 'plan' })
  const before = await first.request('session/list')

  const client = await restart()
  expect(await client.request('session/list')).toEqual(before)
  expect((await client.reopen('load', sessionId)).modes.currentModeId).toBe('plan')
  expect(await client.request('session/list')).toEqual(before)
  expect(before.sessions).toMatchObject([{ sessionId, title: 'LAB:hi' }])
})

test('a SessionManager alone brings back the title, the mode and the real time', async () => {
  const { first, restart, sessionId } = await restartable({ manager: true })
  await first.prompt('LAB:hi')
  await first.request('session/set_mode', { modeId: 'plan' })
  const before = await first.request('session/list')

  const client = await restart()

  expect((await client.reopen('load', sessionId)).modes.currentModeId).toBe('plan')
  expect(await client.request('session/list')).toEqual(before)
})

test('a conversation that a SessionManager kept before it met the bridge is replayed from its messages', async () => {
  const { agent, restart, storage } = await restartable({ manager: true })
  await agent({ sessionManager: new SessionManager({ sessionId: 'earlier', storage }) }).invoke('LAB:act')
  const client = await restart()
  await client.reopen('load', 'earlier')
  await client.prompt('LAB:hi')

  const later = await restart()
  await later.reopen('load', 'earlier')

  expect(later.calls).toMatchObject([{ name: 'act', status: 'completed', output: 'act ran' }])
  expect(later.said()).toBe('Done.Hello.')
})

test('a plugin of its own can stand in as the session manager', async () => {
  const client = await (await setUp()).start({}, { sessionManager: { name: 'own', initAgent() {} } as never })
  await client.prompt('LAB:hi')
  await client.request('session/delete')
  expect((await client.request('session/list')).sessions).toEqual([])
})

test('an id that nobody knows, or that is a path, is not found', async () => {
  const { first } = await restartable({ store: true })
  for (const id of ['unknown', '../outside']) {
    for (const method of ['load', 'resume'] as const)
      await expect(first.reopen(method, id)).rejects.toMatchObject({ code: -32002 })
  }
  expect((await first.request('session/list')).sessions).toHaveLength(1)
})

test('a write torn by a crash loses only itself, and a record from a newer version is reported and left alone', async () => {
  const errors = captureErrors()
  const { first, restart, sessionId, folder } = await restartable({ store: true })
  await first.prompt('LAB:hi one;')
  for (const name of ['transcript', 'context']) appendFileSync(join(folder, sessionId, `${name}.jsonl`), '\n[{"tor')
  await first.prompt('LAB:hi two;')
  const client = await restart()
  await client.reopen('load', sessionId)
  expect(client.said('user_message_chunk')).toBe('LAB:hi one;LAB:hi two;')

  const record = join(folder, sessionId, 'session.json')
  writeFileSync(record, '{"version":2}')
  const later = await restart()
  await expect(later.reopen('load', sessionId)).rejects.toThrow(record)
  expect((await later.request('session/list')).sessions).toEqual([])
  expect(errors).toHaveBeenCalledWith(expect.stringContaining(record))
  expect(readFileSync(record, 'utf8')).toBe('{"version":2}')
})

test('the list merges live and stored sessions, the live one winning, filtered by folder and newest first', async () => {
  const stored: StoredSession[] = [
    { sessionId: 'old', cwd: '/a', updatedAt: '2020-01-01T00:00:00Z' },
    { sessionId: 'elsewhere', cwd: '/b', updatedAt: '2022-01-01T00:00:00Z' },
    { sessionId: 'newer', cwd: '/a', updatedAt: '2021-01-01T00:00:00Z' },
  ]
  const list = vi.fn(() => stored)
  const client = await connectTo((await setUp()).app({ sessionStore: { list, save() {} } }))
  const { sessionId } = await client.open('/a')
  await client.prompt('LAB:hi')
  stored.push({ sessionId, cwd: '/a', title: 'stale' })

  const { sessions } = await client.request('session/list', { cwd: '/a' })

  expect(sessions).toMatchObject([{ sessionId, title: 'LAB:hi' }, { sessionId: 'newer' }, { sessionId: 'old' }])
  expect(list).toHaveBeenCalledWith({ cwd: '/a' })
  expect(client.handshake.agentCapabilities?.sessionCapabilities?.delete).toBeUndefined()
})

test('a session is saved when it is created, used, loaded and resumed; only a failure to list reaches the client', async () => {
  const errors = captureErrors()
  const sessionStore = { list: vi.fn(async () => []), save: vi.fn(() => Promise.reject(new Error('disk full'))) }
  const client = await (await setUp()).start({ sessionStore })
  await client.prompt('LAB:hi')
  await client.reopen('load', client.sessionId)
  await client.reopen('resume', client.sessionId)
  expect(sessionStore.save).toHaveBeenCalledTimes(4)
  expect(errors).toHaveBeenCalledTimes(4)

  sessionStore.list.mockRejectedValue(new Error('index unreadable'))
  await expect(client.request('session/list')).rejects.toThrow('index unreadable')
})

test('the title is the first text, cut between words, until the client sets one', async () => {
  const client = await (await setUp()).start()
  const title = async () => (await client.request('session/list')).sessions[0].title
  await client.prompt([image])
  expect(await title()).toBeNull()

  await client.prompt(`LAB:hi\n${'wonderful '.repeat(20)}`)
  expect(client.of('session_info_update')).toMatchObject([{ title: `LAB:hi${' wonderful'.repeat(5)}…` }])

  await client.request('session/set_title', { title: 'Mine' })
  await client.prompt('LAB:hi')
  expect(await title()).toBe('Mine')
})

test('with no store, a closed session is gone', async () => {
  const client = await (await setUp()).start()
  await client.request('session/close')
  expect((await client.request('session/list')).sessions).toEqual([])
  await expect(client.prompt('LAB:hi')).rejects.toMatchObject({ code: -32002 })
})
