import { existsSync } from 'node:fs'
import { expect, test } from 'vitest'
import { Repository } from '../../support/repository.ts'
import { script, scriptedAgent, type Step } from '../../support/scripted-agent.ts'
import { jsonLines, Weft } from '../../support/weft.ts'
import { unpackWorkedV1 } from '../../support/worked-v1.ts'

const agent = (...otherwise: Step[]) => scriptedAgent({ otherwise })
const run = (...args: string[]) => ['run', '--worktree', '--preset', 'full', ...args]
const tasksOf = async (weft: Weft, ...args: string[]) =>
  JSON.parse((await weft.cli(['tasks', '--json', ...args])).stdout)

test('tasks are listed with their lines and conflicts, and land in order, also from two processes at once', async () => {
  await using weft = new Weft({ agents: { one: agent({ say: 'I cannot' }) } })
  const project = Repository.create(weft.project, { 'a.txt': 'start\n' })
  const start = (title: string, write: string, content: string) =>
    weft.run(...run('--agent', 'one', `${title}\n${script({ write, content })}`).slice(1))
  const sessions = await Promise.all([
    start('Añade B', 'a.txt', 'start\nb\n'),
    start('Add C', 'a.txt', 'start\nc\n'),
    start('Add D', 'd.txt', 'd\n'),
  ])
  const listed = await tasksOf(weft, '--cwd', weft.project)
  const [b, c, d] = sessions.map(({ id }) => listed.find((task: any) => task.sessions.includes(id)))
  expect(b).toMatchObject({
    project: weft.project,
    state: 'ready',
    added: 1,
    removed: 0,
    check: null,
    conflictsWith: [c.id],
  })
  expect(b.branch).toMatch(new RegExp(`^weft/${b.id}/anade-b`))
  expect(await tasksOf(weft, '--cwd', weft.home)).toEqual([])

  const [first, second] = await Promise.all([
    weft.cli(['land', b.id, c.id, '--json']),
    weft.cli(['land', sessions[2].id, '--message', 'Add d']),
  ])
  expect(first.status).toBe(1)
  expect(JSON.parse(first.stdout)).toMatchObject([
    { id: b.id, landed: true },
    { id: c.id, landed: false },
  ])
  expect(first.stderr).toContain('could not resolve the conflict with main in a.txt')
  expect(second).toMatchObject({ status: 0, stdout: expect.stringContaining(`${d.id}: Landed on main`) })
  expect([project.files(), project.git('status', '--porcelain')]).toEqual([
    { 'a.txt': 'start\nb\n', 'd.txt': 'd\n' },
    '',
  ])
  expect((await weft.cli(['tasks'])).stdout).toMatch(new RegExp(`${c.id}  ready .*conflict markers in a.txt`))
  expect(await weft.cli(['land', 'nothing'])).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('no task or session'),
  })
})

test('a failed check goes back to the agent, and the work lands only once it passes', async () => {
  await using weft = new Weft({
    agents: { able: agent({ write: 'fixed', content: '' }), unable: agent({ say: 'No idea' }) },
  })
  const project = Repository.create(weft.project, { 'a.txt': 'start\n' })
  const args = ['--check', 'test -f fixed', '--land', `Change it\n${script({ write: 'a.txt', content: 'new\n' })}`]

  const failed = await weft.cli(run('--agent', 'unable', ...args))
  expect(failed).toMatchObject({
    status: 1,
    stdout: 'No idea\n'.repeat(3),
    stderr: expect.stringContaining('The check failed'),
  })
  expect(project.files()).toEqual({ 'a.txt': 'start\n' })

  const { status, stdout } = await weft.cli(run('--agent', 'able', '--json', ...args))
  expect(status).toBe(0)
  expect(jsonLines(stdout).slice(-2)).toMatchObject([
    { update: { kind: 'check', status: 'passed' } },
    { update: { kind: 'land', landed: true } },
  ])
  expect(project.files()).toEqual({ 'a.txt': 'new\n', fixed: '' })
})

test('of several agents, the first with changes that pass the check lands, and the others stop', async () => {
  const agents = {
    idle: agent({ say: 'Nothing to do' }),
    slow: agent({ write: 'answer', content: 'slow' }, { waitForCancel: true }),
    good: agent({ write: 'answer', content: 'good' }),
  }
  await using weft = new Weft({ agents })
  const project = Repository.create(weft.project, { 'a.txt': 'start\n' })
  const race = run(...Object.keys(agents).flatMap((id) => ['--agent', id]), '--land', 'Answer')
  expect(await weft.cli(race)).toMatchObject({ status: 2, stderr: expect.stringContaining('needs a check') })
  expect(existsSync(`${weft.data}/worktrees`)).toBe(false)

  expect((await weft.cli([...race, '--check', 'true'])).status).toBe(0)
  expect(project.read('answer')).toBe('good')
  const states = (await tasksOf(weft)).map(({ agent, state }: any) => `${agent} ${state}`)
  expect(states.sort()).toEqual(['good landed', 'idle ready', 'slow ready'])
})

test("a released data folder's worktree is a task with its sessions and lines, and lands", async () => {
  await using weft = new Weft()
  unpackWorkedV1(weft)
  const listed = await tasksOf(weft)
  const task = listed.find(({ worktree }: any) => worktree)
  expect(task).toMatchObject({ state: 'ready', target: 'main', added: 2, removed: 0 })
  const sessions = JSON.parse((await weft.cli(['history', 'list', '--json'])).stdout)
  expect(listed.flatMap((each: any) => each.sessions).sort()).toEqual(sessions.map(({ id }: any) => id).sort())

  const project = new Repository(weft.project)
  const status = project.git('status', '--porcelain')
  expect(await weft.cli(['land', task.sessions[0]])).toMatchObject({ status: 0 })
  expect([project.git('show', '--format=', '--name-only'), project.git('status', '--porcelain')]).toEqual([
    'first.txt\nsecond.txt',
    status,
  ])
})
