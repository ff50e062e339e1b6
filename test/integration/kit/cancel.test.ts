import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { Effect, Fiber, Stream } from 'effect'
import { describe, expect } from 'vitest'
import { type AcpSessionHandle, SessionBindingStore } from '../../../main/kit/index.ts'
import { allow, blocks, isRunning, itemsOf, textOf } from '../../support/kit.ts'
import { script, type Step } from '../../support/scripted-agent.ts'
import { attempt, begin, connect, it, methods, open, received, report, run, until } from './setup.ts'

const openCall: Step = {
  update: { sessionUpdate: 'tool_call', toolCallId: 'a', title: 'Build', status: 'in_progress' },
}
const waiting: Step[] = [openCall, { say: 'Working' }, { waitForCancel: true }]
const deaf: Step[] = [{ onCancel: 'ignore' }, openCall, { say: 'Working' }, { waitForFile: 'go' }]
const cancelled = [{ status: 'cancelled' }, { text: 'Working', done: true }, { reason: 'cancelled' }]
const bindingOf = (key: string) => SessionBindingStore.use((store) => store.get(key))

describe('a cancel', () => {
  it('ends the turn and its open calls, and does nothing when none runs', function* (dir) {
    const { session } = yield* open(dir)
    yield* session.cancel()
    for (const answer of [[], [{ onCancel: -32800 }], [{ onCancel: -32603 }]] as Step[][]) {
      const { result } = yield* begin(session, ...answer, ...waiting)
      yield* Effect.all([session.cancel(), session.cancel()], { concurrency: 2 })
      const { parts, error } = yield* result
      expect(error).toBeUndefined()
      expect(itemsOf(parts)).toMatchObject(cancelled)
    }
    expect(methods(dir).filter((method) => method === 'session/cancel')).toHaveLength(3)
  })

  it('follows from leaving the stream, or from interrupting it', function* (dir) {
    const { session } = yield* open(dir)
    yield* Stream.runDrain(Stream.take(session.prompt(blocks(script(...waiting))), 1))
    yield* Fiber.interrupt((yield* begin(session, ...waiting)).fiber)
    expect(yield* session.snapshot).toMatchObject({ state: 'idle', openCalls: [] })
    expect(textOf(yield* run(session, { say: 'Again' }))).toBe('Again')
  })
})

describe('a cancel that the agent ignores', () => {
  it('ends the connection and removes the binding, by default', function* (dir) {
    const connection = yield* connect(dir, {}, { cancelTimeoutMs: 50 })
    const [session, other] = [
      yield* connection.newSession({ sessionKey: 'a' }),
      yield* connection.newSession({ sessionKey: 'b' }),
    ]
    const [first, second] = [yield* begin(session, ...deaf), yield* begin(other, ...waiting)]
    expect(yield* Effect.flip(session.cancel())).toMatchObject({ _tag: 'CancelUnsettled', timeoutMs: 50 })
    const { parts, error } = yield* first.result
    expect(error).toMatchObject({ _tag: 'CancelUnsettled' })
    expect(itemsOf(parts)).toMatchObject(cancelled.slice(0, 2))
    expect((yield* second.result).error).toMatchObject({ _tag: 'ConnectionClosed', reason: 'cancel-unsettled' })
    expect(yield* connection.ended).toMatchObject({ reason: 'cancel-unsettled' })
    expect(isRunning(connection.pid)).toBe(false)
    expect([yield* bindingOf('a'), yield* bindingOf('b')]).toEqual([undefined, expect.anything()])
  })

  for (const keepUnsettledBinding of [false, true]) {
    it(`can close its session alone, ${keepUnsettledBinding ? 'with' : 'without'} its binding, and refuse late requests`, function* (dir) {
      const connection = yield* connect(
        dir,
        {},
        { cancelTimeoutMs: 50, unsettledCancel: 'session', keepUnsettledBinding, onPermission: allow },
      )
      const [session, other] = [yield* connection.newSession({ sessionKey: 'a' }), yield* connection.newSession()]
      yield* begin(session, ...deaf, { run: 'touch late' })
      expect(yield* Effect.flip(session.cancel())).toMatchObject({ _tag: 'CancelUnsettled' })
      expect(yield* connection.state).toBe('unsettled')
      expect(yield* Effect.flip(session.cancel())).toMatchObject({ _tag: 'SessionClosed' })
      expect(textOf(yield* run(other, { say: 'Fine' }))).toBe('Fine')
      expect(methods(dir)).toContain('session/close')
      expect((yield* bindingOf('a')) !== undefined).toBe(keepUnsettledBinding)

      writeFileSync(join(dir, 'go'), '')
      while ((yield* connection.state) !== 'open') yield* Effect.sleep(5)
      expect(received(dir).at(-1).result).toEqual({ outcome: { outcome: 'cancelled' } })
    })
  }
})

describe('closing a session', () => {
  it('cancels its turn, tells the agent and refuses all else', function* (dir) {
    const { session } = yield* open(dir)
    const { result } = yield* begin(session, ...waiting)
    yield* session.close()
    yield* session.close()
    expect(itemsOf((yield* result).parts)).toMatchObject(cancelled)
    expect(methods(dir).slice(-2)).toEqual(['session/cancel', 'session/close'])
    expect((yield* session.snapshot).state).toBe('closed')
    for (const operation of [
      run(session),
      session.cancel(),
      session.detach(),
      session.setOption('a', 'b'),
      session.setTitle('a'),
    ]) {
      expect(yield* Effect.flip<unknown, unknown, never>(operation)).toMatchObject({ _tag: 'SessionClosed' })
    }
  })

  it('runs to the end when its own permission callback began it', function* (dir) {
    const connection = yield* connect(dir)
    const session: AcpSessionHandle = yield* connection.newSession({
      onPermission: () => Effect.as(session.close(), { optionId: 'allow' }),
    })
    expect((yield* attempt(session, { run: 'touch never' })).parts.at(-1)).toMatchObject({ finishReason: 'cancelled' })
    yield* until(() => methods(dir).includes('session/close'))
  })
})

describe('detaching a session', () => {
  it('does not tell the agent, and a later load sends new MCP servers', function* (dir) {
    const { connection, session } = yield* open(dir)
    const { result } = yield* begin(session, ...waiting)
    yield* session.detach()
    expect(itemsOf((yield* result).parts)).toMatchObject(cancelled)
    expect(yield* Effect.flip(run(session))).toMatchObject({ _tag: 'SessionClosed' })
    yield* session.close()
    const mcpServers = [{ name: 'rotated', command: 'mcp', args: [], env: [] }]
    const again = yield* connection.loadSession({ sessionId: session.sessionId }, { mcpServers })
    expect(yield* report(again, 'session')).toMatchObject({ method: 'session/load', params: { mcpServers } })
    expect(methods(dir)).not.toContain('session/close')
  })

  it('leaves all as it was when the cancel does not settle', function* (dir) {
    const connection = yield* connect(dir, {}, { cancelTimeoutMs: 50 })
    const session = yield* connection.newSession({ sessionKey: 'a' })
    const { result } = yield* begin(session, ...deaf)
    expect(yield* Effect.flip(session.detach())).toMatchObject({ _tag: 'CancelUnsettled' })
    expect((yield* session.snapshot).state).toBe('running')
    expect(yield* bindingOf('a')).toBeDefined()
    writeFileSync(join(dir, 'go'), '')
    expect((yield* result).parts.at(-1)).toMatchObject({ finishReason: 'end_turn' })
  })
})
