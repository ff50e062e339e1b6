import { mkdirSync, readFileSync, statSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { Effect, Stream } from 'effect'
import { describe, expect, test } from 'vitest'
import {
  FileSessionBindingStoreLive,
  type McpServerConfig,
  SessionBindingStore,
  type SessionControls,
} from '../../../main/kit/index.ts'
import { blocks, itemsOf, textOf, turn } from '../../support/kit.ts'
import { connect, it, methods, open, received, report, run, scratch } from './setup.ts'

describe('opening a session', () => {
  it("uses the connection's folder and MCP servers unless it names its own", function* (dir) {
    const files: McpServerConfig = { name: 'files', command: 'mcp', args: ['-v'], env: [{ name: 'A', value: '1' }] }
    const web: McpServerConfig = { type: 'http', name: 'web', url: 'http://127.0.0.1:1', headers: [] }
    const { connection, session } = yield* open(dir, {}, { mcpServers: [{ ...files, type: 'stdio' }] })
    expect((yield* report(session, 'session')).params).toEqual({ cwd: dir, mcpServers: [files] })

    const cwd = join(dir, 'sub')
    const own = yield* connection.newSession({
      cwd,
      mcpServers: [web, { ...web, type: 'sse', name: 'old' }],
      meta: { a: 1 },
    })
    const parts = yield* run(own, { report: 'session' })
    expect(JSON.parse(textOf(parts)).params).toEqual({ cwd, mcpServers: [web], _meta: { a: 1 } })
    expect(parts[0]).toMatchObject({ update: { kind: 'notice', title: expect.stringContaining('"old" was left out') } })
  })

  it('puts a system prompt in the field, in _meta or ahead of the first prompt', function* (dir) {
    const systemPrompt = 'Be brief.'
    const withField = yield* (yield* connect(dir)).newSession({ systemPrompt })
    expect((yield* report(withField, 'session')).params.systemPrompt).toEqual({
      mode: 'append',
      content: blocks(systemPrompt),
    })
    const claude = yield* connect(dir, { without: ['systemPrompt'] }, { provider: { agent: 'claude' } })
    expect((yield* report(yield* claude.newSession({ systemPrompt }), 'session')).params._meta).toEqual({
      systemPrompt: { append: systemPrompt },
    })
    const plain = yield* (yield* connect(dir, { without: ['systemPrompt'] })).newSession({ systemPrompt })
    expect((yield* report(plain, 'prompt'))[0].text).toBe(systemPrompt)
    expect(yield* report(plain, 'prompt')).toHaveLength(1)
  })

  it('fails in a typed way when the agent is slow, refuses or talks nonsense', function* (dir) {
    const connection = yield* connect(
      dir,
      { hangOn: ['session/load'], failOn: ['session/resume'], answers: { 'session/new': { nope: 1 } } },
      { requestTimeoutMs: 1500 },
    )
    expect(yield* Effect.flip(connection.newSession())).toMatchObject({
      _tag: 'AcpRequestFailed',
      method: 'session/new',
    })
    const target = { sessionId: 'a' }
    expect(yield* Effect.flip(connection.loadSession(target, { preferResume: true }))).toMatchObject({
      code: -32603,
      message: 'session/resume broke',
    })
    const hung = yield* connect(dir, { hangOn: ['session/new'] }, { requestTimeoutMs: 50 })
    expect(yield* Effect.flip(hung.newSession())).toMatchObject({
      _tag: 'AcpTimeout',
      method: 'session/new',
      timeoutMs: 50,
    })
    expect(yield* Effect.flip(connection.loadSession(target))).toMatchObject({
      _tag: 'AcpTimeout',
      method: 'session/load',
    })
  })
})

describe('loading a session', () => {
  const earlier = Effect.fnUntraced(function* (dir: string) {
    const connection = yield* connect(dir)
    const session = yield* connection.newSession({ sessionKey: 'key', cwd: join(dir, 'own') })
    yield* turn(session, 'first')
    yield* run(session, { think: 'Hm' }, { tool: { title: 'Look' }, ask: false }, { say: 'Seen' })
    yield* connection.close()
    return session.sessionId
  })

  it('keeps the context and shows nothing twice, though the agent replays and echoes', function* (dir) {
    const sessionId = yield* earlier(dir)
    const connection = yield* connect(dir, { echo: true })
    const [session, same] = yield* Effect.all(
      [connection.loadSession({ sessionKey: 'key' }), connection.loadSession({ sessionId })],
      { concurrency: 2 },
    )
    expect(same).toBe(session)
    expect(session).toMatchObject({ sessionId, sessionKey: 'key' })
    expect(itemsOf(yield* turn(session, 'third'))).toMatchObject([{ text: 'You said: third' }, { reason: 'end_turn' }])
    expect(yield* report(session, 'context')).toHaveLength(3)
    expect(methods(dir).filter((method) => method === 'session/load')).toHaveLength(1)
  })

  it('keeps a replay that follows the answer out of the next turn', function* (dir) {
    yield* earlier(dir)
    const session = yield* (yield* connect(dir, { lateReplay: true })).loadSession({ sessionKey: 'key' })
    expect(textOf(yield* run(session, { sleep: 30 }, { say: 'Only this' }))).toBe('Only this')
  })

  it('resumes, in the bound folder, when that is all the agent can do', function* (dir) {
    yield* earlier(dir)
    const session = yield* (yield* connect(dir, { without: ['load'] })).loadSession({ sessionKey: 'key' })
    expect(yield* report(session, 'session')).toMatchObject({
      method: 'session/resume',
      params: { cwd: join(dir, 'own') },
    })
    const unable = yield* connect(dir, { without: ['load', 'resume'] })
    expect(yield* Effect.flip(unable.loadSession({ sessionKey: 'key' }))).toMatchObject({ _tag: 'Unsupported' })
    expect(yield* Effect.flip(unable.loadSession({ sessionKey: 'other' }))).toMatchObject({ _tag: 'SessionNotBound' })
  })

  it('streams the replay as whole turns, and binds the session', function* (dir) {
    const sessionId = yield* earlier(dir)
    const connection = yield* connect(dir)
    const items = itemsOf(yield* Stream.runCollect(connection.replaySession({ sessionId, sessionKey: 'imported' })))
    expect(items.map(({ type }) => type)).toEqual([
      'prompt',
      'text',
      'finish',
      'prompt',
      'reasoning',
      'tool',
      'text',
      'finish',
    ])
    expect(items[0]).toMatchObject({ blocks: blocks('first') })
    expect(yield* report(yield* connection.loadSession({ sessionKey: 'imported' }), 'context')).toHaveLength(2)
    expect(yield* Effect.flip(Stream.runDrain(connection.replaySession({ sessionId: 'unknown' })))).toMatchObject({
      code: -32002,
    })
  })

  it('lists across pages, renames and deletes', function* (dir) {
    const connection = yield* connect(dir)
    const sessions = yield* Effect.forEach(['a', 'b', 'c', 'd', 'e'], (sessionKey) =>
      connection.newSession({ sessionKey }),
    )
    yield* connection.newSession({ cwd: join(dir, 'elsewhere') })
    yield* sessions[1]!.setTitle('Kept')
    yield* connection.deleteSession({ sessionKey: 'a' })
    const listed = yield* Stream.runCollect(connection.listSessions({ cwd: dir }))
    expect(listed.map(({ sessionId }) => sessionId).sort()).toEqual(
      sessions
        .slice(1)
        .map(({ sessionId }) => sessionId)
        .sort(),
    )
    expect(listed).toContainEqual({
      sessionId: sessions[1]!.sessionId,
      cwd: dir,
      title: 'Kept',
      updatedAt: expect.any(Number),
    })
    expect(yield* (yield* SessionBindingStore).get('a')).toBeUndefined()
    expect((yield* sessions[0]!.snapshot).state).toBe('closed')
  })

  it('stops listing when a cursor comes round again', function* (dir) {
    const connection = yield* connect(dir, { answers: { 'session/list': { sessions: [], nextCursor: 'same' } } })
    expect(yield* Stream.runCollect(connection.listSessions())).toEqual([])
  })
})

describe('controls', () => {
  const provider = { askingModes: ['default', 'plan'] }

  it('start in the asking mode on new, load and resume', function* (dir) {
    const { connection, session } = yield* open(dir, { modes: true }, { provider })
    expect((yield* report(session, 'session')).mode).toBe('default')
    yield* session.close()
    for (const preferResume of [false, true]) {
      const again = yield* connection.loadSession({ sessionId: session.sessionId }, { preferResume })
      expect(yield* report(again, 'session')).toMatchObject({
        mode: 'default',
        method: preferResume ? 'session/resume' : 'session/load',
      })
      yield* again.close()
    }
  })

  it('follow the choices made, and name a mode that does not ask', function* (dir) {
    let heard: [SessionControls, string | undefined] | undefined
    const connection = yield* connect(dir, { modes: true }, { provider })
    const choices = { model: 'large', fast: true, retired: 'x' }
    const session = yield* connection.newSession({ mode: 'auto', choices, onControls: (...latest) => (heard = latest) })
    expect(yield* report(session, 'session')).toMatchObject({ mode: 'auto', model: 'large', fast: true })
    expect(heard![1]).toBe('Auto')
    yield* session.setOption('mode', 'plan')
    expect(heard).toEqual([(yield* session.snapshot).controls, undefined])
    expect(heard![0].options!.map(({ value }) => value)).toEqual(['plan', 'large', true])
    expect(yield* Effect.flip(session.setOption('model', 'huge'))).toMatchObject({ _tag: 'Unsupported' })
    expect((yield* report(yield* connection.newSession({ mode: 'retired' }), 'session')).mode).toBe('default')
  })

  it('give no session when the asking mode is refused', function* (dir) {
    const connection = yield* connect(dir, { modes: true, failOn: ['session/set_config_option'] }, { provider })
    expect(yield* Effect.flip(connection.newSession())).toMatchObject({ _tag: 'AcpRequestFailed' })
  })

  it("offer ACP's older mode and model lists as options", function* (dir) {
    const modes = {
      currentModeId: 'auto',
      availableModes: [
        { id: 'auto', name: 'Auto' },
        { id: 'default', name: 'Ask' },
      ],
    }
    const models = {
      currentModelId: 'a',
      availableModels: [
        { modelId: 'a', name: 'A' },
        { modelId: 'b', name: 'B' },
      ],
    }
    const answers = {
      'session/new': { sessionId: 's', modes, models },
      'session/set_mode': {},
      'session/set_model': {},
    }
    const { session } = yield* open(dir, { answers }, { provider })
    yield* session.setOption('model', 'b')
    expect(
      received(dir)
        .slice(-2)
        .map(({ params }) => params),
    ).toEqual([
      { sessionId: 's', modeId: 'default' },
      { sessionId: 's', modelId: 'b' },
    ])
    expect((yield* session.snapshot).controls.options).toMatchObject([
      { category: 'mode', value: 'default' },
      { category: 'model', value: 'b' },
    ])
  })
})

describe('bindings', () => {
  test('are needed only for a session key', () => {
    const dir = scratch()
    return Effect.gen(function* () {
      const { connection } = yield* open(dir)
      const failure = { _tag: 'SessionBindingStoreFailure', reason: 'unavailable' }
      expect(yield* Effect.flip(connection.newSession({ sessionKey: 'a' }))).toMatchObject(failure)
      expect(yield* Effect.flip(connection.loadSession({ sessionKey: 'a' }))).toMatchObject(failure)
    }).pipe(Effect.scoped, Effect.runPromise)
  })

  it('in a private file survive a restart and many writes at once', function* (dir) {
    const path = join(dir, 'bindings.json')
    const keys = ['__proto__', ...Array.from({ length: 10 }, (_, index) => `key${index}`)]
    const inStore = Effect.provide(FileSessionBindingStoreLive(path))
    const sessions = yield* connect(dir).pipe(
      Effect.flatMap((connection) =>
        Effect.forEach(keys, (sessionKey) => connection.newSession({ sessionKey }), { concurrency: 'unbounded' }),
      ),
      Effect.scoped,
      inStore,
    )
    const connection = yield* connect(dir)
    const loaded = yield* inStore(
      Effect.forEach(keys, (sessionKey) => connection.loadSession({ sessionKey }, { preferResume: true })),
    )
    expect(loaded.map(({ sessionId }) => sessionId)).toEqual(sessions.map(({ sessionId }) => sessionId))
    expect(statSync(path).mode & 0o077).toBe(0)
  })

  it('in a broken or newer file are refused, and the file is left alone', function* (dir) {
    const path = join(dir, 'bindings.json')
    const store = yield* Effect.provide(Effect.service(SessionBindingStore), FileSessionBindingStoreLive(path))
    const binding = { sessionKey: 'a', agent: 'b', sessionId: 'c', cwd: dir }
    yield* store.set(binding)
    for (const [text, reason] of [
      ['{"version":1,', 'unreadable'],
      ['{"version":2}', 'newer-version'],
    ] as const) {
      writeFileSync(path, text)
      expect(yield* Effect.flip(store.set(binding))).toMatchObject({ reason, message: expect.stringContaining(path) })
      expect(yield* Effect.flip(store.get('a'))).toMatchObject({ reason })
      expect(readFileSync(path, 'utf8')).toBe(text)
    }
    mkdirSync(join(dir, 'folder'))
    const misplaced = FileSessionBindingStoreLive(join(dir, 'folder'))
    expect(
      yield* SessionBindingStore.use((other) => other.list()).pipe(Effect.provide(misplaced), Effect.flip),
    ).toMatchObject({ reason: 'io' })
  })
})
