import { existsSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { DatabaseSync } from 'node:sqlite'
import { Effect, Layer, ManagedRuntime, Scope } from 'effect'
import { describe, expect, onTestFinished, test, vi } from 'vitest'
import { WorkerHeartbeatMs } from '../../../main/agents/connector.ts'
import { Agents } from '../../../main/agents/index.ts'
import { installAgent, logIn } from '../../../main/agents/setup/index.ts'
import { type ProcessPlan, Processes, runProcess } from '../../../main/processes/index.ts'
import { OnStart } from '../../../main/processes/processes.ts'
import { servicesIn } from '../../../main/services.ts'
import { Database } from '../../../main/storage/database.ts'
import { Installation } from '../../../main/storage/installation.ts'
import { createSessionIn, Tasks } from '../../../main/tasks/index.ts'
import { createTasks } from '../../../main/workspace/index.ts'
import { isRunning } from '../../support/kit.ts'
import { shell, startMock } from '../../support/mock-model.ts'
import { serveAgentPackage } from '../../support/npm-registry.ts'
import { descendantsOf, processesWith } from '../../support/processes.ts'
import { Repository } from '../../support/repository.ts'
import { script, scriptedAgent } from '../../support/scripted-agent.ts'
import { ROOT, stop, Weft } from '../../support/weft.ts'
import { runningAgents } from '../agents/running-agents.ts'
import { newRecord } from '../history/store.ts'

const realEnvironment = process.env

function servicesOf(weft: Weft, references: Layer.Layer<never> = Layer.empty) {
  process.env = { ...weft.env }
  const built = Layer.succeed(Installation, {
    ...Installation.defaultValue(),
    worker: join(ROOT, 'dist/node/worker.js'),
  })
  const runtime = ManagedRuntime.make(Layer.provide(servicesIn(weft.data), Layer.merge(built, references)))
  onTestFinished(async () => {
    await runtime.dispose()
    process.env = realEnvironment
    await weft.dispose()
  })
  return runtime.runPromise
}

/** A command that leaves its parent and its session. */
const DAEMON = '(setsid sleep 600 >/dev/null 2>&1 &)'

const sleepersOf = (weft: Weft) => processesWith(`HOME=${weft.home}`).filter((command) => command === 'sleep 600')

// These read /proc and run setsid.
describe.skipIf(process.platform !== 'linux')('child processes', () => {
  test('one wrapper sees every kind start, and the log has each start and end but no arguments', async () => {
    const weft = new Weft()
    using _registry = await serveAgentPackage(weft, 'claude')
    Repository.create(weft.project, { 'a.txt': 'a' })
    const mine = scriptedAgent({ loginFile: join(weft.home, 'login') })
    weft.writeSettings({ agents: { mine }, projects: { [weft.project]: { setup: 'echo private words' } } })
    const seen = new Set<string>()
    const run = servicesOf(
      weft,
      Layer.succeed(OnStart, ({ purpose }) => void seen.add(purpose)),
    )

    await run(installAgent('claude', () => {}))
    const inTerminal = (plan: ProcessPlan) => Effect.orDie(Effect.map(runProcess(plan), ({ status }) => status))
    await run(logIn('mine', 'terminal', { show() {}, inTerminal }))
    await run(Agents.use((agents) => Effect.scoped(agents.open(newRecord({ agent: 'tour', cwd: weft.home }), {}))))
    const requests = [{ branch: { whole: 'weft/run', exact: false } }]
    const [tree] = await run(createTasks({ project: weft.project }, requests, Effect.succeed))
    const session = await run(createSessionIn(tree!, { agent: 'mine' }))
    await run(Tasks.use((tasks) => tasks.check(session.id, 'true')))

    expect([...seen].sort()).toEqual(['agent', 'check', 'install', 'login', 'set-up', 'tool', 'worker'])
    const log = readFileSync(join(weft.data, 'logs/weft.log'), 'utf8')
    for (const line of ['mine started', 'mine ended', 'set-up ended', 'git worktree ended']) expect(log).toContain(line)
    expect(log).not.toContain('private words')
  })

  test('a child is recorded before it starts, so that no kill can leave it unknown', async () => {
    const weft = new Weft()
    const recorded: number[] = []
    function count() {
      using database = new DatabaseSync(join(weft.data, 'history.db'), { readOnly: true })
      recorded.push(database.prepare('SELECT * FROM processes').all().length)
    }
    const run = servicesOf(
      weft,
      Layer.succeed(OnStart, ({ purpose }) => purpose === 'check' && count()),
    )

    await run(runProcess({ purpose: 'check', command: 'true', args: [], env: { PATH: '/bin' } }))
    await run(Effect.flip(runProcess({ purpose: 'check', command: 'missing', args: [], env: { PATH: '/bin' } })))
    count()

    expect(recorded).toEqual([1, 1, 0])
  })

  test('a tool is recorded only once it has run for a while', async () => {
    const weft = new Weft()
    const run = servicesOf(weft)
    const read = (statement: string) => run(Database.use((database) => database.read((sql) => sql.all(statement))))
    const tool = (line: string) =>
      run(runProcess({ purpose: 'tool', command: 'sh', args: ['-c', line], cwd: weft.project, env: { PATH: '/bin' } }))
    const writes = await read('SELECT total_changes()')
    // The clock stands still, so that the tool is brief however busy the machine is.
    vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] })
    await tool('true').finally(() => vi.useRealTimers())
    expect(await read('SELECT total_changes()')).toEqual(writes)

    const slow = tool('until [ -e go ]; do sleep 0.05; done')
    await expect.poll(() => read('SELECT * FROM processes')).toHaveLength(1)
    weft.writeFiles({ go: '' })
    await slow
    expect(await read('SELECT * FROM processes')).toEqual([])
  })

  test.each([
    ['missing', { command: 'no-such-program' }],
    ['missing-folder', { command: 'sh', cwd: '/no/such/folder' }],
    ['not-executable', { command: join(ROOT, 'LICENSE') }],
    ['spawn-failed', { command: 'sh', args: ['a\0b'] }],
  ])('a program that cannot start fails with the reason %s', async (reason, plan) => {
    const failure = Effect.flip(runProcess({ purpose: 'check', args: [], env: { PATH: '/bin' }, ...plan }))
    expect(await Effect.runPromise(failure)).toMatchObject({ _tag: 'ProcessNotStarted', reason })
  })

  test('after Weft is killed during a set-up, the next start leaves nothing of it', async () => {
    await using weft = new Weft()
    Repository.create(weft.project, { 'a.txt': 'a' })
    const setup = `${DAEMON}; sleep 600`
    weft.writeSettings({ agents: { mine: scriptedAgent() }, projects: { [weft.project]: { setup } } })
    const run = weft.start(['run', '--agent', 'mine', '--worktree', 'hello'])
    await expect.poll(() => sleepersOf(weft)).toHaveLength(2)
    await stop(run, 'SIGKILL')
    expect(sleepersOf(weft)).toHaveLength(2)
    await weft.cli(['history', 'list'])
    expect(sleepersOf(weft)).toEqual([])
  })

  test('what Coder left in the background ends with a worker that is killed', async () => {
    await using weft = new Weft()
    const mock = await startMock({ dir: weft.project, scripts: { job: [shell(`${DAEMON}; sleep 600`)] } })
    onTestFinished(() => mock.close())
    weft.writeSettings({ models: { mock: mock.model } })
    const run = weft.start(['run', '--agent', 'coder', '--preset', 'full', 'LAB:job'], mock.env)
    await expect.poll(() => sleepersOf(weft)).toHaveLength(2)
    process.kill(descendantsOf(run.pid!).find(({ command }) => command.endsWith('worker.js'))!.pid, 'SIGKILL')
    await expect.poll(() => sleepersOf(weft)).toEqual([])
  })

  test('a worker that stops answering is ended, and its session opens on a new one', async () => {
    const weft = new Weft()
    const run = servicesOf(weft, Layer.succeed(WorkerHeartbeatMs, 1000))
    const record = newRecord({ agent: 'tour', cwd: weft.home })
    const open = () => run(Agents.use((agents) => Scope.provide(agents.open(record, {}), Scope.makeUnsafe())))
    const session = await open()
    const [worker] = [...(await run(Effect.service(Processes))).running].filter(({ plan }) => plan.purpose === 'worker')
    process.kill(worker!.pid, 'SIGSTOP')
    await run(session.ended)
    expect([isRunning(worker!.pid), await run(session.stale)]).toEqual([false, true])
    expect(await run((await open()).stale)).toBe(false)
  })

  test('a session answers while another waits, on an agent that takes one request at a time', async () => {
    const { open, weft } = await runningAgents(() => ({ serial: true }))
    const waiting = (await open()).say({ write: 'waits', content: '', ask: false }, { waitForFile: 'go' })
    await expect.poll(() => existsSync(join(weft.project, 'waits'))).toBe(true)
    expect(await (await open()).say({ say: 'here' })).toBe('here')
    weft.writeFiles({ go: '' })
    await waiting
  })

  test("an agent's write relative to its process lands in the worktree, though its script is only in the project", async () => {
    await using weft = new Weft({ agents: { mine: { command: 'sh', args: ['agent.sh'] } } })
    Repository.create(weft.project, { '.gitignore': 'agent.sh' })
    const { command, args } = scriptedAgent()
    weft.writeFiles({ 'agent.sh': `[ -e .git ] && touch relative.txt; exec '${[command, ...args].join("' '")}'` })
    const { answer } = await weft.run(
      '--agent',
      'mine',
      '--worktree',
      '--preset',
      'full',
      script({ run: 'test -e relative.txt && touch ~/seen' }, { say: 'done' }),
    )
    expect([answer, existsSync(join(weft.home, 'seen'))]).toEqual(['done', true])
    expect(existsSync(join(weft.project, 'relative.txt'))).toBe(false)
  })
})
