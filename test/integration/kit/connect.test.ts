import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { Cause, Effect, Exit } from 'effect'
import { describe, expect } from 'vitest'
import { agentEnv, AgentKitError, connectAgent, probeAgent } from '../../../main/kit/index.ts'
import { isRunning, itemsOf, textOf } from '../../support/kit.ts'
import { connect, it, methods, open, optionsFor, report, run, until } from './setup.ts'

describe('connecting', () => {
  it('tells what the agent is and can do', function* (dir) {
    const connection = yield* connect(dir, { without: ['resume', 'image'] })
    expect(connection).toMatchObject({
      agent: 'scripted',
      agentInfo: { name: 'scripted-agent', version: '1.0.0' },
      authMethods: [],
    })
    expect(connection.features).toMatchObject({
      loadSession: true,
      resumeSession: false,
      image: false,
      mcpHttp: true,
      mcpSse: false,
    })
    expect(connection.capabilities).toBe(connection.features)
  })

  it('gives the agent exactly the environment and folder asked for', function* (dir) {
    const source = {
      A_KEY: '1',
      A_URL: '2',
      MY_TOKEN: '3',
      EXACT: '4',
      EXACTLY: '5',
      OTHER_KEY: '6',
      A_UNSET: undefined,
      ABA: '7',
    }
    const env = agentEnv({ env: ['A_*', '*_TOKEN', 'EXACT', 'AB*BA'] }, source)
    const { connection, session } = yield* open(dir, {}, { env })
    const seen = yield* report(session, 'process')
    const { __CF_USER_TEXT_ENCODING: _addedByMacOs, ...variables } = seen.env
    expect(variables).toEqual({ A_KEY: '1', A_URL: '2', MY_TOKEN: '3', EXACT: '4' })
    expect(seen).toMatchObject({ cwd: dir, pid: connection.pid })
  })

  it("finds a known agent's program on the given PATH", function* (dir) {
    const { command, args } = optionsFor(dir).providers![0]!
    writeFileSync(join(dir, 'gemini'), `#!/bin/sh\nexec '${command}' '${args![0]}' '{}' "$@"\n`, { mode: 0o755 })
    const session = yield* (yield* connectAgent('gemini', { cwd: dir, env: { PATH: dir } })).newSession()
    expect((yield* report(session, 'process')).argv).toEqual(['--acp'])
  })

  it('sends its name and _meta, and keeps the _meta from the tap', function* (dir) {
    const traffic: string[] = []
    const clientInfo = { name: 'host', version: '2' }
    const { session } = yield* open(
      dir,
      {},
      { clientInfo, meta: { key: 'sk-secret' }, onTraffic: (way, line) => traffic.push(`${way} ${line}`) },
    )
    expect(traffic[0]).toMatch(/^sent .*"initialize"/)
    expect(traffic[1]).toMatch(/^received .*"agentInfo"/)
    expect(traffic.join()).not.toContain('sk-secret')
    expect(yield* report(session, 'initialize')).toMatchObject({
      clientInfo,
      _meta: { key: 'sk-secret' },
      clientCapabilities: { fs: { readTextFile: false, writeTextFile: false }, terminal: false },
    })
  })

  it('dies on an unknown agent or an option out of range', function* (dir) {
    const mistakes = [
      connectAgent('nobody', { cwd: dir, env: {} }),
      ...[{ cancelTimeoutMs: 0 }, { handshakeTimeoutMs: NaN }, { killGraceMs: -1 }, { requestTimeoutMs: 2 ** 31 }].map(
        (options) => connect(dir, {}, options),
      ),
    ]
    for (const mistake of mistakes) {
      const exit = yield* Effect.exit(mistake)
      expect(Exit.isFailure(exit) && Cause.hasDies(exit.cause) && Cause.squash(exit.cause)).toBeInstanceOf(
        AgentKitError,
      )
    }
  })

  it('passes on stderr in order, whatever the listener throws', function* (dir) {
    let heard = ''
    const onStderr = (text: string) => {
      heard += text
      if (text.includes('one')) throw new Error('thrown')
      return Promise.reject(new Error('rejected'))
    }
    const { session } = yield* open(dir, { atStart: [{ stderr: 'one ' }] }, { onStderr })
    expect(textOf(yield* run(session, { stderr: 'twö' }, { say: 'fine' }))).toBe('fine')
    yield* until(() => heard === 'one twö')
  })

  it('logs what is not a message on stdout, and goes on', function* (dir) {
    const noise: string[] = []
    const lines = ['starting up', '\u001B[2J', '"hi"', 'null', '{"level":30,"method":"GET"}', '{"jsonrpc":']
    const stdout = `${lines.join('\n')}\n`
    const onTraffic = (way: string, line: string) => way === 'noise' && noise.push(line)
    const { session } = yield* open(dir, { atStart: [{ stdout }] }, { onTraffic })
    const parts = yield* run(session, { say: 'a' }, { stdout }, { stdout: '\u001B[0m' }, { say: 'b' })
    expect(textOf(parts)).toBe('ab')
    expect(noise).toEqual([...lines, ...lines])

    noise.length = 0
    const unended = yield* run(session, { stdout: 'Loading {a' }, { say: 'c' }, { stdout: 'Done.' })
    expect(itemsOf(unended)).toMatchObject([{ text: 'c' }, { reason: 'end_turn' }])
    expect(noise).toEqual(['Loading {a', 'Done.'])
  })
})

describe('an agent that does not start', () => {
  it('is missing, with the way to install it', function* (dir) {
    const error = yield* Effect.flip(connectAgent('qwen', { cwd: dir, env: { PATH: dir } }))
    expect(error).toMatchObject({ _tag: 'AgentUnavailable', reason: 'missing', command: 'qwen' })
    expect(error.message).toContain('npm install -g @qwen-code/qwen-code')
  })

  it('is told from a missing folder and from a file that cannot run', function* (dir) {
    expect(yield* Effect.flip(connect(dir, {}, { cwd: join(dir, 'gone') }))).toMatchObject({ reason: 'missing-folder' })
    writeFileSync(join(dir, 'plain'), '')
    const provider = { command: join(dir, 'plain') }
    expect(yield* Effect.flip(connect(dir, {}, { provider }))).toMatchObject({ reason: 'not-executable' })
  })

  it('is given as a command line that can be pasted', function* (dir) {
    const error = yield* Effect.flip(connect(dir, {}, { provider: { command: 'sh', args: ['-c', 'exit 2'] } }))
    expect(error.message).toContain(`"sh -c 'exit 2'"`)
  })

  it('exits at once, with its status and last words', function* (dir) {
    const error = yield* Effect.flip(
      connect(dir, { atStart: [{ stderr: '\u001B[31mbad config\u001B[0m\n' }, { exit: 3 }] }),
    )
    expect(error).toMatchObject({ _tag: 'HandshakeFailed', reason: 'exited', exitCode: 3, stderr: 'bad config' })
    expect(error.message).toContain('exited with status 3')
  })

  it('never answers, and is stopped', function* (dir) {
    let pid = 0
    const options = { handshakeTimeoutMs: 100, killGraceMs: 50, onSpawn: (spawned: number) => (pid = spawned) }
    const error = yield* Effect.flip(connect(dir, { hangOn: ['initialize'], stubborn: true }, options))
    expect(error).toMatchObject({
      _tag: 'HandshakeFailed',
      reason: 'timeout',
      message: expect.stringContaining('speaks ACP'),
    })
    expect(pid > 0 && !isRunning(pid)).toBe(true)
  })

  it('refuses, or speaks another version', function* (dir) {
    expect(yield* Effect.flip(connect(dir, { failOn: ['initialize'] }))).toMatchObject({
      reason: 'refused',
      message: expect.stringContaining('initialize broke'),
    })
    const answers = { initialize: { protocolVersion: 2 } }
    expect(yield* Effect.flip(connect(dir, { answers }))).toMatchObject({ reason: 'unsupported-version' })
  })
})

describe('logins', () => {
  it('probes by opening a session, and leaves nothing running', function* (dir) {
    let pid = 0
    const loginFile = join(dir, 'login')
    const options = optionsFor(dir, { loginFile }, { onSpawn: (spawned) => (pid = spawned) })
    expect(yield* probeAgent('scripted', options)).toMatchObject({
      status: 'needs-login',
      authMethods: [{ id: 'login' }, { id: 'terminal' }],
    })
    writeFileSync(loginFile, '')
    expect(yield* probeAgent('scripted', options)).toMatchObject({ status: 'ready', account: 'Test account' })
    expect(methods(dir)).toContain('session/close')
    expect(isRunning(pid)).toBe(false)
    expect(yield* probeAgent('codex', { cwd: dir, env: { PATH: dir } })).toMatchObject({ status: 'missing' })
  })

  it('logs in and out through the agent', function* (dir) {
    const loginFile = join(dir, 'login')
    const connection = yield* connect(dir, { loginFile })
    expect(yield* Effect.flip(connection.newSession())).toMatchObject({
      _tag: 'AuthRequired',
      authMethods: connection.authMethods,
    })
    expect(connection.authMethods[1]!.terminal).toEqual({
      command: process.execPath,
      args: [...connection.profile.args, '--login'],
      env: {},
    })
    yield* connection.authenticate('login')
    expect(readFileSync(loginFile, 'utf8')).toBe('')
    const session = yield* connection.newSession()
    yield* connection.logout()
    expect(yield* connection.authStatus).toEqual({ state: 'unauthenticated' })
    expect(yield* Effect.flip(run(session))).toMatchObject({ _tag: 'AuthRequired' })
  })
})
