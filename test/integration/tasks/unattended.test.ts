import { execFileSync } from 'node:child_process'
import { existsSync, mkdirSync, readdirSync, rmSync, statSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { setTimeout as pause } from 'node:timers/promises'
import { expect, test } from 'vitest'
import { Sessions } from '../../../main/sessions/index.ts'
import { messageFor } from '../../../main/tasks/message.ts'
import { CLOCK_TICK_MS } from '../../../main/workspace/disk.ts'
import { updateTask } from '../../../main/workspace/index.ts'
import { Repository } from '../../support/repository.ts'
import { script, scriptedAgent } from '../../support/scripted-agent.ts'
import { Weft } from '../../support/weft.ts'
import { type Session, summary } from '../workspace/open-workspace.ts'
import { Day } from './day.ts'

const HOUR = 3_600_000

async function prompt(day: Day, { id }: Session, text: string) {
  return day.run((await day.run(Sessions)).prompt(id, [{ type: 'text', text }]))
}

const settle = (day: Day, { id }: Session, turnId: string) => day.tasks((tasks) => tasks.settle(id, turnId))

test("what is written after Weft was killed in a check is the task's, and what came before is not", async () => {
  await using day = new Day({ 'a.txt': 'a\n' })
  const session = await day.start({ 'a.txt': 'agent\n' })
  await day.task(session)
  const { id, measure } = await day.record(session)
  session.files.write({ 'report.txt': 'check\n' })
  const until = statSync(session.files.path('report.txt')).ctimeMs
  const runner = { pid: process.pid, started: 'in an earlier life' }
  await day.run(updateTask(id, { errand: { files: measure!.version, disk: measure!.version, runner, until } }))
  await pause(CLOCK_TICK_MS)
  session.files.write({ 'later.txt': 'user\n' })
  expect(summary((await day.changes(session)).files)).toEqual(['added later.txt', 'modified a.txt'])
})

test('a turn is checked although it ends while the one before it is still being measured', async () => {
  await using day = new Day({ 'a.txt': 'a\n' }, { check: 'test -f good', checkAfterTurn: 'run' })
  const [bin, entered, open] = ['bin', 'entered', 'open'].map((name) => join(day.weft.scratch, name)) as string[]
  const git = execFileSync('sh', ['-c', 'command -v git'], { encoding: 'utf8' }).trim()
  const gate = `case "$*" in *'rev-list --count'*) touch ${entered}; until test -f ${open}; do sleep 0.02; done;; esac`
  mkdirSync(bin!)
  writeFileSync(join(bin!, 'git'), `#!/bin/sh\n${gate}\nexec ${git} "$@"\n`, { mode: 0o755 })
  process.env.PATH = `${bin}:${process.env.PATH}`
  const session = await day.start({ 'a.txt': 'agent\n' })
  day.project.commit({ 'b.txt': 'user\n' })

  await prompt(day, session, script({ error: { code: -32603, message: 'Broken' } }))
  await expect.poll(() => existsSync(entered!)).toBe(true)
  const turnId = await prompt(day, session, script({ write: 'good', content: '' }))
  await day.run((await day.run(Sessions)).idle(session.id))
  writeFileSync(open!, '')
  expect((await settle(day, session, turnId)).check?.status).toBe('passed')
})

test('a Land whose agent meets a limit lets others land, and goes on when the agent does, unless the user steps in', async () => {
  await using day = new Day({ 'a.txt': 'a\n' })
  const limited = join(day.weft.scratch, 'limited')
  const helper = scriptedAgent({
    otherwise: [
      { limitMs: HOUR, ifExists: limited },
      { run: 'rm broken', ask: false },
    ],
  })
  day.configure({ check: '! test -f broken' }, { agents: { helper } })
  writeFileSync(limited, '')
  const [parked, steered] = [
    await day.start({ broken: '', 'b.txt': 'b\n' }),
    await day.start({ broken: '', 'c.txt': '' }),
  ]
  const other = await day.start({ 'd.txt': 'd\n' })
  expect(await day.land(parked, steered, other)).toMatchObject([{ parked: true }, { parked: true }, { landed: true }])

  rmSync(limited)
  await day.restart()
  const retried = await day.run((await day.run(Sessions)).retry(parked.id))
  expect((await settle(day, parked, retried)).state).toBe('landed')
  expect((await settle(day, steered, await prompt(day, steered, 'Do it another way'))).state).toBe('ready')
  expect(Object.keys(day.project.files()).sort()).toEqual(['a.txt', 'b.txt', 'd.txt'])
})

test('at a usage limit a plain run parks its task and fails, and one that is to land waits', async () => {
  await using weft = new Weft()
  const limited = join(weft.scratch, 'limited')
  const project = Repository.create(weft.project, { 'a.txt': 'a\n' })
  const configure = (limitMs: number) => {
    const otherwise = [{ write: 'b.txt', content: 'b' }, { run: `mv ${limited} ${limited}.met || rm ${limited}.met` }]
    weft.writeSettings({
      agents: { one: scriptedAgent({ otherwise: [...otherwise, { limitMs, ifExists: `${limited}.met` }] }) },
    })
    writeFileSync(limited, '')
  }
  const run = (...options: string[]) =>
    weft.cli(['run', '--agent', 'one', '--worktree', '--preset', 'full', ...options, 'Add b'])

  configure(HOUR)
  expect(await run()).toMatchObject({ status: 1, stderr: expect.stringContaining('goes on in the app') })
  configure(400)
  expect(await run('--land')).toMatchObject({ status: 0, stderr: expect.stringContaining('waits for its usage limit') })
  // The command does not exit before the landed task's files are deleted.
  expect(readdirSync(join(weft.data, 'worktrees'))).toHaveLength(1)
  const states = JSON.parse((await weft.cli(['tasks', '--json'])).stdout).map(({ state }: any) => state)
  expect([states, project.read('b.txt')]).toEqual([['landed', 'waiting'], 'b'])
})

test("Land has the agent draft the message when the prompt makes a poor one, and takes none of upstream's", async () => {
  await using day = new Day({ 'a.txt': 'a\n' })
  const { project } = day
  const long = `Could you please ${'look into this and '.repeat(4)}mend it`
  const start = async (file: string) => {
    const session = await day.start({}, '')
    await settle(day, session, await prompt(day, session, `${long}\n${script({ write: file, content: '' })}`))
    return session
  }
  await day.land(await start('b.txt'))
  expect([day.subjects()[0], day.prompts().at(-1)]).toEqual([
    'Done',
    expect.stringContaining('Write the commit message'),
  ])

  day.configure({}, { agents: { helper: scriptedAgent({ otherwise: [{ limitMs: HOUR }] }) } })
  await day.restart()
  await day.land(await start('c.txt'))
  expect(day.subjects()[0]).toMatch(/^Could you please .*…$/)

  project.git('switch', '--quiet', '--create', 'upstream')
  project.commit({ 'a.txt': 'upstream\n' }, 'Upstream')
  project.git('switch', '--quiet', 'main')
  const follower = await day.start(({ files }) => {
    files.git('merge', '--quiet', '--ff-only', 'upstream')
    files.write({ 'a.txt': 'upstream\nagent\n' })
  }, 'Build on it')
  await day.task(follower)
  expect(await day.run(messageFor(await day.record(follower)))).toBe('Build on it')
})
