import { execFileSync, spawn } from 'node:child_process'
import { once } from 'node:events'
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { Effect, Stream } from 'effect'
import { describe, expect } from 'vitest'
import { stopProcessTree } from '../../../main/kit/index.ts'
import { parsePs, psArguments } from '../../../main/processes/system/process-table.ts'
import { blocks, isRunning, itemsOf, only, textOf } from '../../support/kit.ts'
import { script, scriptedAgent } from '../../support/scripted-agent.ts'
import { onWindows } from '../../support/systems.ts'
import { attempt, begin, connect, it, methods, open, optionsFor, report, run, until } from './setup.ts'

const pidsIn = (file: string): number[] => JSON.parse(readFileSync(file, 'utf8'))

/** Runs an Effect, given as source, in a process of its own, and returns what that prints. */
function inHost(options: object, effect: string, { before = '', env = {} } = {}) {
  const source = `${before}
    const [{ Effect }, { connectAgent, probeAgent }] = [await import('effect'), await import('./main/kit/index.ts')]
    const options = JSON.parse(process.argv[1])
    await Effect.runPromise(Effect.scoped(${effect}))`
  return execFileSync(process.execPath, ['--input-type=module', '-e', source, JSON.stringify(options)], {
    env,
    encoding: 'utf8',
  })
}

// These agents use a POSIX shell, sessions and signals.
describe.skipIf(onWindows)('stopping', () => {
  it('ends an agent that ignores everything, behind a shell, with children in other sessions', function* (dir) {
    const children = join(dir, 'children')
    const { command, args } = scriptedAgent({ stubborn: true, children })
    const provider = { command: 'sh', args: ['-c', '"$@"; exit', 'sh', command, ...args] }
    const pids = yield* Effect.scoped(
      Effect.gen(function* () {
        const { connection, session } = yield* open(dir, {}, { provider, killGraceMs: 50 })
        const all = [connection.pid, (yield* report(session, 'process')).pid, ...pidsIn(children)]
        expect(new Set(all.filter(isRunning)).size).toBe(4)
        return all
      }),
    )
    expect(pids.filter(isRunning)).toEqual([])
  })

  it('closes the sessions and the input first, and says why it ended', function* (dir) {
    const { connection, session } = yield* open(dir)
    const { result } = yield* begin(session, { say: 'Working' }, { waitForCancel: true })
    yield* connection.close()
    expect((yield* result).error).toMatchObject({ _tag: 'ConnectionClosed', reason: 'closed' })
    expect(methods(dir).slice(-2)).toEqual(['session/cancel', 'session/close'])
    expect(yield* connection.ended).toMatchObject({ reason: 'closed' })
    expect(yield* Effect.flip(connection.newSession())).toMatchObject({ _tag: 'ConnectionClosed' })
    expect(yield* Effect.flip(run(session))).toMatchObject({ _tag: 'SessionClosed' })
  })

  it('kills the tree when its host exits without closing it', function* (dir) {
    const children = join(dir, 'children')
    const options = optionsFor(dir, { stubborn: true, children })
    const pid = inHost(
      options,
      `Effect.tap(connectAgent('scripted', options), ({ pid }) => Effect.sync(() => { console.log(pid); process.exit() }))`,
    )
    yield* until(() => ![Number(pid), ...pidsIn(children)].some(isRunning))
  })

  it('reaps what another host left behind', function* (dir) {
    const children = join(dir, 'children')
    const { command, args } = scriptedAgent({ stubborn: true, children, atStart: [{ stdout: 'up\n' }] })
    const orphan = spawn(command, args, { detached: true })
    yield* Effect.promise(() => once(orphan.stdout, 'data'))
    yield* Effect.promise(() => stopProcessTree(orphan.pid!, 50))
    expect([orphan.pid!, ...pidsIn(children)].filter(isRunning)).toEqual([])
  })

  it("tells a command that still runs from the agent's own helpers", function* (dir) {
    const { connection, session } = yield* open(dir, { children: join(dir, 'children') }, { killGraceMs: 50 })
    // macOS gives start times in whole seconds.
    yield* run(session, { sleep: process.platform === 'darwin' ? 2100 : 50 })
    yield* run(session, { run: 'true', ask: false })
    expect(yield* connection.commandsRunning).toBe(false)
    const [call] = only('tool', itemsOf(yield* run(session, { run: 'exec sleep 600', background: true, ask: false })))
    expect(yield* connection.commandsRunning).toBe(true)
    yield* connection.close()
    expect(isRunning(Number(call!.output))).toBe(false)
  })

  it("reads this process from the system's ps", function* () {
    const table = parsePs(
      execFileSync('ps', psArguments(), { encoding: 'utf8', env: { ...process.env, LC_ALL: 'C', TZ: 'UTC' } }),
    )
    const own = table.find(({ pid }) => pid === process.pid)!
    expect(own.parent).toBe(process.ppid)
    expect(own.startedAt).toBeLessThanOrEqual(Date.now())
  })
})

// On Windows, what has lost its parent is not found.
describe.skipIf(onWindows)('an agent that exits in a turn', () => {
  it('leaves its partial answer, its status and its stderr, and no children', function* (dir) {
    const children = join(dir, 'children')
    const { connection, session } = yield* open(dir, { children }, { killGraceMs: 50 })
    const update = { sessionUpdate: 'tool_call', toolCallId: 'a', title: 'Slow' }
    const { parts, error } = yield* attempt(
      session,
      { update },
      { say: 'So far' },
      { stderr: 'out of memory\n' },
      { exit: 7 },
    )
    expect(error).toMatchObject({ _tag: 'ConnectionClosed', reason: 'exited', exitCode: 7, stderr: 'out of memory' })
    expect(itemsOf(parts)).toMatchObject([{ status: 'cancelled' }, { text: 'So far', done: true }])
    expect(yield* connection.ended).toBe(error)
    expect(yield* connection.state).toBe('ended')
    yield* until(() => !pidsIn(children).some(isRunning))

    const again = yield* (yield* connect(dir)).loadSession({ sessionId: session.sessionId })
    expect(yield* report(again, 'context')).toEqual([expect.stringContaining('So far')])
  })
})

describe('floods', () => {
  it('end only the connection that sends a line over the limit', function* (dir) {
    const [loud, calm] = [yield* open(dir, {}, { maxMessageBytes: 2 ** 20 }), yield* open(dir)]
    const { parts, error } = yield* attempt(
      loud.session,
      { say: 'Before' },
      { stdout: 'x'.repeat(2 ** 16), times: 10_000 },
    )
    expect(error).toMatchObject({ reason: 'message-too-large', message: expect.stringContaining('limit of 1 MiB') })
    expect(textOf(parts)).toBe('Before')
    yield* loud.connection.ended
    expect(isRunning(loud.connection.pid)).toBe(false)
    expect(textOf(yield* run(calm.session, { say: 'Here' }))).toBe('Here')
  })

  it('wait in the agent while the reader lags, and lose nothing', function* (dir) {
    let read = 0
    const onTraffic = (_: string, line: string) => (read += line.length)
    const [loud, calm] = [yield* open(dir, {}, { onTraffic }), yield* open(dir)]
    const chunk = 'é'.repeat(1000)
    const pull = yield* Stream.toPull(loud.session.promptParts(blocks(script({ say: chunk, times: 10_000 }))))
    let text = textOf(yield* pull)
    yield* until(() => read - text.length > 2 ** 20)
    expect(textOf(yield* run(calm.session, { sleep: 200 }, { say: 'Here' }))).toBe('Here')
    expect(read - text.length).toBeLessThan(2 * 2 ** 20)
    while (text.length < 10_000 * chunk.length) text += textOf(yield* pull)
    expect(text === chunk.repeat(10_000)).toBe(true)
  })

  it('can be cancelled by their own reader', function* (dir) {
    const { session } = yield* open(dir, {}, { cancelTimeoutMs: 30_000 })
    const stream = session.promptParts(blocks(script({ say: 'x'.repeat(1000), times: 1e9 })))
    const cancelLate = Effect.andThen(Effect.sleep(100), session.cancel())
    const parts = yield* Stream.runCollect(
      Stream.tap(stream, ({ type }) => (type === 'text-start' ? cancelLate : Effect.void)),
    )
    expect(parts.at(-1)).toMatchObject({ finishReason: 'cancelled' })
  })

  it('are cut off between turns, with a notice, when nobody listens', function* (dir) {
    const { session } = yield* open(dir)
    const say = 'x'.repeat(2 ** 16)
    yield* run(session, {
      afterTurn: [{ say, times: 400 }, { update: { sessionUpdate: 'session_info_update', title: 'Done' } }],
    })
    while ((yield* session.snapshot).controls.title !== 'Done') yield* Effect.sleep(10)
    const parts = yield* run(session)
    expect(textOf(parts).length).toBeLessThanOrEqual(16 * 2 ** 20)
    expect(only('update', itemsOf(parts))).toMatchObject([
      { update: { kind: 'notice', title: expect.stringContaining('dropped') } },
    ])
  })
})

// Its cmd.exe is a shell script.
describe.skipIf(onWindows)('on Windows, as far as it can be played here', () => {
  it('hands cmd.exe a batch file in a folder with a space, and its argument, in quotes', function* (dir) {
    const batch = join(dir, 'Program Files', 'agent.cmd')
    mkdirSync(join(dir, 'Program Files'))
    writeFileSync(batch, '@echo off\n', { mode: 0o755 })
    const { command, args } = scriptedAgent()
    const comspec = join(dir, 'cmd.exe')
    writeFileSync(comspec, `#!/bin/sh\nprintf '%s\\n' "$@" > line\nexec '${command}' '${args[0]}'\n`, { mode: 0o755 })
    const status = inHost(
      { cwd: dir, env: {}, providers: [{ agent: 'a', command: batch, args: ['a&b'] }] },
      `Effect.map(probeAgent('a', options), ({ status }) => console.log(status))`,
      { before: `Object.defineProperty(process, 'platform', { value: 'win32' })`, env: { comspec } },
    )
    expect(status).toBe('ready\n')
    expect(readFileSync(join(dir, 'line'), 'utf8').trim().split('\n').slice(-2)).toEqual(['/c', `""${batch}" "a&b""`])
  })
})
