import { existsSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest'
import { Client } from '../../support/client.ts'
import { shell, startMock } from '../../support/mock-model.ts'
import { Repository } from '../../support/repository.ts'
import { script } from '../../support/scripted-agent.ts'
import { toolsOf } from '../../support/weft-tools.ts'
import { WAIT, withAgent } from '../sessions/setup.ts'

const weft = withAgent({ modes: true })
let client: Client
let projects = 0
beforeAll(async () => void (client = await Client.start(weft)))
afterAll(() => weft.dispose())

async function leader(preset = 'full') {
  const repository = Repository.create(join(weft.scratch, `project-${projects++}`), { 'a.txt': 'one\n' })
  const session = await client.session('mine', repository.root, preset)
  const tools = await toolsOf(session)
  const json = async (name: string, input?: Record<string, unknown>) => JSON.parse(await tools.call(name, input))
  const wait = async (ids?: string[]) => (await json('wait_for_tasks', { ids })).tasks
  async function start(prompt: string, more = {}) {
    const { id } = await json('start_task', { agent: 'mine', prompt, ...more })
    return { id, session: client.at((await client.call('tasks.watchOne', { id })).sessionId) }
  }
  return { repository, session, tools, json, start, wait }
}

test('an agent starts tasks, waits, follows up and takes their work, and a conflict leaves markers', async () => {
  const { repository, session, tools, json, start, wait } = await leader()
  await client.call('settings.set', {
    path: ['projects', repository.root],
    value: { check: 'test -e b.txt', checkAfterTurn: 'run' },
  })
  repository.write({ 'uncommitted.txt': 'mine\n' })
  expect((await json('list_agents')).agents).toEqual([
    expect.objectContaining({ id: 'mine', models: ['small', 'large'] }),
  ])
  await expect(start('x', { agent: 'nobody' })).rejects.toThrow('These can: mine')
  await expect(start('x', { model: 'huge' })).rejects.toThrow('It has: small, large')

  const cost = { sessionUpdate: 'usage_update', used: 1, size: 10, cost: { amount: 0.25, currency: 'USD' } }
  const prompt = script({ run: 'cp uncommitted.txt b.txt' }, { update: cost }, { say: 'Copied.' })
  const first = await start(prompt, { model: 'large' })
  const second = await start(script({ write: 'a.txt', content: 'theirs\n' }))
  expect(await wait()).toMatchObject([
    { id: first.id, state: 'ready', answer: 'Copied.', files: [{ path: 'b.txt' }], check: { status: 'passed' } },
    { id: second.id, state: 'ready', files: [{ path: 'a.txt' }], check: { status: 'failed' } },
  ])
  expect(weft.prompts()).toContainEqual([expect.stringContaining('Another agent'), prompt])
  expect((await first.session.state()).controls.options).toContainEqual(expect.objectContaining({ value: 'large' }))
  expect((await client.call('tasks.watchOne', { id: session.id })).cost).toEqual(cost.cost)

  await tools.call('send_to_task', {
    id: first.id,
    prompt: script({ write: 'c.txt', content: 'c\n' }, { say: 'More.' }),
  })
  expect(await wait([first.id])).toMatchObject([{ answer: 'More.', files: { length: 2 } }])
  expect(await json('take_task', { id: first.id })).toEqual({ changed: ['b.txt', 'c.txt'], conflicts: [] })
  await expect(json('take_task', { id: first.id })).rejects.toThrow('nothing to take')

  repository.write({ 'a.txt': 'ours\n' })
  expect(await json('take_task', { id: second.id })).toMatchObject({ conflicts: ['a.txt'] })
  expect(repository.read('a.txt')).toMatch(/^<{7}.*\nours\n[^]*={7}\ntheirs\n>{7}/)
  expect([repository.read('b.txt'), repository.git('log', '--format=%s')]).toEqual(['mine\n', 'Start'])
  const cards = (await session.items()).flatMap(({ update }) => (update?.kind === 'task' ? update.sessionId : []))
  expect(cards).toEqual([first.session.id, second.session.id])
})

test("a child that is measured before its worktree exists does not take its parent's work for its own", async () => {
  const { repository, start, wait } = await leader()
  repository.write({ 'uncommitted.txt': 'mine\n' })
  const [entered, gate] = [join(weft.scratch, 'entered'), join(weft.scratch, 'gate')]
  const pause = `touch ${entered}; until [ -e ${gate} ]; do sleep 0.02; done; cat`
  repository.write({ '.git/info/attributes': 'a.txt filter=pause\n' })
  repository.git('config', 'filter.pause.smudge', pause)

  const { id } = await start('Hello')
  await expect.poll(() => existsSync(entered)).toBe(true)
  const { stdout } = await weft.cli(['tasks', '--json'])
  writeFileSync(gate, '')

  expect(JSON.parse(stdout)).toContainEqual(expect.objectContaining({ id, files: 0 }))
  expect(await wait()).toMatchObject([{ files: [] }])
})

test("only the first start asks, and a child has its parent's preset, follows it down, and cannot start tasks", async () => {
  const { session, json, start, wait } = await leader('edit')
  const starting = start('Hello')
  expect(await session.answer({ allow: true })).toMatchObject({ title: 'Start a task for mine: Hello' })
  const idle = await starting
  const busy = await start(WAIT)
  expect((await busy.session.state()).preset).toBe('edit')
  await wait([idle.id])

  const childTools = await toolsOf(idle.session)
  expect((await childTools.list()).map(({ name }) => name)).toEqual([
    'run_outside_sandbox',
    'search_history',
    'read_session',
  ])
  await expect(childTools.call('start_task', { agent: 'mine', prompt: 'x' })).rejects.toThrow('has no tool')

  await session.call('sessions.update', { preset: 'ask' })
  await busy.session.state(({ preset }) => preset === 'ask')
  await session.call('sessions.update', { preset: 'read-only' })
  await expect(json('take_task', { id: idle.id })).rejects.toThrow('may only read')
  await session.call('sessions.stop')
})

test("a credential is no good for another session's tasks, for the window's contract, or after its session ends", async () => {
  const [one, other] = await Promise.all([leader(), leader()])
  const { id, session: child } = await one.start('Hello')
  for (const [name, input] of Object.entries({
    wait_for_tasks: { ids: [id] },
    send_to_task: { id, prompt: 'x' },
    take_task: { id },
  }))
    await expect(other.tools.call(name, input)).rejects.toThrow('has started no task')
  await expect(other.tools.call('read_session', { id: child.id })).rejects.toThrow('has no session')

  const { authorization } = other.tools
  const window = new URL(client.server.url)
  window.searchParams.set('token', authorization.replace('Bearer ', ''))
  expect((await fetch(window, { headers: { authorization } })).ok).toBe(false)
  await expect(Client.to({ ...client.server, url: window.href })).rejects.toThrow(/40[13]/)

  await other.session.call('sessions.delete')
  await expect(other.tools.call('list_agents')).rejects.toThrow('no longer')
})

test('the limits hold for starts made side by side, and Stop on the parent ends the children', async () => {
  const { repository, session, json, start, wait } = await leader()
  await client.call('settings.set', { path: ['agentTools'], value: { tasksAtOnce: 2, tasksInAll: 3 } })
  const starts = await Promise.allSettled([start(WAIT), start(WAIT), start(WAIT)])
  const children = starts.flatMap((each) => (each.status === 'fulfilled' ? each.value : []))
  expect(starts.flatMap((each) => (each.status === 'rejected' ? each.reason.message : []))).toEqual([
    expect.stringContaining('2 tasks may work at once'),
  ])
  for (const child of children) await child.session.says('Waiting')
  await expect(json('take_task', { id: children[0]!.id })).rejects.toThrow('still working')

  const waiting = wait()
  await expect
    .poll(() => client.call('policy.log', { filter: { project: repository.root }, count: 1 }))
    .toMatchObject([{ tool: 'wait_for_tasks' }])
  await session.send(WAIT)
  // A prompt to the parent ends its wait early, as its time limit would.
  expect(await waiting).toMatchObject(
    children.map(() => ({ state: 'working', note: expect.stringContaining('still working') })),
  )
  await session.call('sessions.stop')
  for (const child of children) expect(await child.session.until('idle')).toMatchObject({ outcome: 'cancelled' })
  await session.until('idle')
  expect(await wait()).toMatchObject(children.map(() => ({ problem: 'It was stopped.' })))
  await start('Third')
  await expect(start('Fourth')).rejects.toThrow('3 tasks in all')
})

test('after a kill while a parent waits for two children, all three go on and nothing runs twice', async () => {
  await using own = withAgent()
  const repository = Repository.create(own.project, { 'a.txt': 'one\n' })
  const runs = join(own.home, 'runs.txt')
  const mock = await startMock({ dir: own.project })
  onTestFinished(() => mock.close())
  const call = (name: string, args = {}) => ({ name, args })
  const restarted = (raw: string) => raw.includes('Weft was restarted')
  const names = ['left', 'right']
  for (const name of names) {
    mock.scripts[name] = ({ step, raw }) => {
      if (step === 0) return shell(`echo ${name} >> ${runs}; echo ${name} > ${name}.txt`)
      return restarted(raw) ? { text: `Did ${name}.` } : { text: 'Nearly', hold: new Promise(() => {}) }
    }
  }
  mock.scripts.lead = ({ step, results }) => {
    if (step === 0) return { calls: names.map((name) => call('start_task', { agent: 'coder', prompt: `LAB:${name}` })) }
    if (results.at(-1)!.includes('changed')) return { text: 'Took both.' }
    if (!results.at(-1)!.includes('Did right')) return { calls: [call('wait_for_tasks')] }
    return { calls: results.slice(0, 2).map((result) => call('take_task', { id: /[\da-f]{8}/.exec(result)![0] })) }
  }
  Object.assign(own.env, mock.env)
  own.writeSettings({ models: { mock: mock.model } })

  const doomed = await Client.start(own)
  const parent = await doomed.session('coder', own.project, 'full')
  await parent.send('LAB:lead')
  await parent.shows(/wait_for_tasks/)
  const children = (await parent.items()).flatMap(({ update }) => (update?.kind === 'task' ? update.sessionId : []))
  for (const id of children) await doomed.at(id).says('Nearly')
  await doomed.server.stop('SIGKILL')

  const [next] = await Promise.all([Client.start(own), Client.start(own)])
  await next.at(parent.id).says('Took both.')
  expect(repository.files()).toEqual({ 'a.txt': 'one\n', 'left.txt': 'left\n', 'right.txt': 'right\n' })
  expect(readFileSync(runs, 'utf8').trim().split('\n').toSorted()).toEqual(names)
  for (const id of [parent.id, ...children])
    expect(await next.at(id).prompts()).toEqual([expect.stringMatching(/^LAB:/), expect.stringContaining('restarted')])
  expect(await next.call('tasks.watch')).toHaveLength(3)
})
