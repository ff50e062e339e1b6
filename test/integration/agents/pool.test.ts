import { existsSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { Effect, Fiber, Stream } from 'effect'
import { expect, test } from 'vitest'
import { logIn } from '../../../main/agents/setup/index.ts'
import { isRunning } from '../../support/kit.ts'
import { scriptedAgent } from '../../support/scripted-agent.ts'
import { childrenIn } from './waiting.ts'
import { runningAgents } from './running-agents.ts'

test("each session of an outside agent has its own process, which starts in the session's folder and ends with it", async () => {
  const { open, record, weft } = await runningAgents()
  const [inProject, beside, inWorktree] = await Promise.all([open(), open(), open(record({ cwd: weft.home }))])
  const [first, second, third] = await Promise.all([inProject, beside, inWorktree].map((one) => one.report('process')))
  expect([first.cwd, third.cwd]).toEqual([weft.project, weft.home])
  expect(second.pid).not.toBe(first.pid)

  await inProject.close()
  expect([isRunning(first.pid), isRunning(second.pid)]).toEqual([false, true])
  expect((await open(inProject.record)).session.contextLost).toBe(false)
})

test('an idle process stops, but not while a command that it started runs, and its session comes back', async () => {
  const { open, run, weft } = await runningAgents(undefined, 100)
  const busy = await open()
  const pid = await busy.pid()
  await busy.say({ run: 'until [ -e done ]; do sleep 0.05; done', background: true })

  // Several idle periods go by.
  expect(await run(Effect.timeoutOption(busy.session.ended, 500))).toMatchObject({ _tag: 'None' })
  writeFileSync(join(weft.project, 'done'), '')
  await run(busy.session.ended)
  expect([isRunning(pid), await busy.stale()]).toEqual([false, true])

  await busy.close()
  expect(await (await open(busy.record)).report('context')).toHaveLength(2)
})

test('an idle agent that could not load its sessions again is kept', async () => {
  const { open, run } = await runningAgents(() => ({ without: ['load', 'resume'] }), 20)
  const { session } = await open()
  expect(await run(Effect.timeoutOption(session.ended, 200))).toMatchObject({ _tag: 'None' })
})

test('a change of settings moves a session to a new process, and leaves the others where they are', async () => {
  const { open, weft, mine } = await runningAgents()
  const [moved, staying] = [await open(), await open()]
  const pid = await staying.pid()
  weft.writeSettings({ agents: { mine }, theme: 'dark' })
  expect(await moved.stale()).toBe(false)

  weft.writeSettings({ agents: { mine: { ...mine, env: { LOG: '1' } } } })
  expect(await moved.stale()).toBe(true)
  await moved.close()
  expect((await (await open(moved.record)).report('process')).env.LOG).toBe('1')
  expect(await staying.pid()).toBe(pid)
})

test('an agent that ignores a cancel is restarted', async () => {
  const { open, run, weft } = await runningAgents()
  const stuck = await open()
  const pid = await stuck.pid()
  const stuckTurn = stuck.say({ write: 'started', content: '' }, { hang: true }).catch((error) => error.message)
  await expect.poll(() => existsSync(join(weft.project, 'started'))).toBe(true)
  await run(Effect.ignore(stuck.session.handle.cancel()))
  expect(await stuckTurn).toContain('may still be running')
  expect(await stuck.stale()).toBe(true)
  await expect.poll(() => isRunning(pid)).toBe(false)
  await stuck.close()
  expect(await (await open(stuck.record)).report('context')).toHaveLength(2)
})

test('a session gets no process that was started before a login', async () => {
  const { open, weft, run, agents, record } = await runningAgents((weft) => ({
    loginFile: join(weft.home, 'login'),
    staleLogin: true,
    log: join(weft.home, 'log'),
  }))
  const starts = () => readFileSync(join(weft.home, 'log'), 'utf8').match(/"initialize"/g)!.length
  await expect(open()).rejects.toMatchObject({
    fix: 'agents',
    message: expect.stringContaining('weft agents login mine'),
  })
  expect(starts()).toBe(1)

  // Listing leaves a process running that has no login.
  await run(Stream.runDrain(agents.listSessions('mine')))
  writeFileSync(join(weft.home, 'login'), '')
  const session = await open(record({ cwd: process.cwd(), project: process.cwd() }))
  expect([await session.say({ say: 'in' }), starts()]).toEqual(['in', 3])
})

test('stopping everything ends a stubborn tree, and an agent that is still starting', async () => {
  const { open, run, agents, weft } = await runningAgents((weft) => ({
    stubborn: true,
    children: join(weft.home, 'children'),
    hangOn: ['initialize'],
  }))
  const opening = open().catch((error) => error.message)
  const children = await childrenIn(join(weft.home, 'children'))
  await run(agents.stopAll)
  expect(children.filter(isRunning)).toEqual([])
  expect(await opening).toBe('mine was stopped before it had started.')
})

test('one caller who gives up while the agent starts does not fail another', async () => {
  const { open, runtime, run, agents, record, weft } = await runningAgents(() => ({
    atStart: [{ write: 'starting', content: '', ask: false }, { waitForFile: 'go' }],
  }))
  const session = record()
  const impatient = runtime.runFork(Effect.scoped(agents.open(session, {})))
  const patient = open(session)
  await expect.poll(() => existsSync(join(weft.project, 'starting'))).toBe(true)
  await run(Fiber.interrupt(impatient))
  writeFileSync(join(weft.project, 'go'), '')
  expect(await (await patient).say({ say: 'here' })).toBe('here')
})

test("a change in the terminal's environment waits for a running command to end", async () => {
  const { open, weft } = await runningAgents()
  const session = await open()
  await session.say({ run: 'until [ -e done ]; do sleep 0.05; done', background: true })
  process.env.SHELL_SESSION = 'another'
  expect(await session.stale()).toBe(false)
  writeFileSync(join(weft.project, 'done'), '')
  await expect.poll(session.stale).toBe(true)
})

test('a login that an agent forgets as it exits is repeated whenever it starts', async () => {
  const { open, run, weft } = await runningAgents()
  const loginFile = join(weft.home, 'login')
  const { command, args } = scriptedAgent({ loginFile })
  const forgetful = { command: 'sh', args: ['-c', 'rm -f "$0"; exec "$@"', loginFile, command, ...args] }
  weft.writeSettings({ agents: { mine: forgetful } })
  const host = { show: () => {}, inTerminal: () => Effect.die('unused') }
  expect(await run(logIn('mine', 'login', host))).toEqual({ lasting: false })
  expect(await (await open()).say({ say: 'in' })).toBe('in')
})
