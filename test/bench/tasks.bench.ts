// What Weft adds to git's own time: landing a task, starting a fan-out, and Changes after many turns.
import { join } from 'node:path'
import { Effect } from 'effect'
import { createRuns } from '../../main/runs/index.ts'
import { planCommit, Workspace } from '../../main/workspace/index.ts'
import { Day } from '../integration/tasks/day.ts'
import { lines, type Session } from '../integration/workspace/open-workspace.ts'
import { Repository } from '../support/repository.ts'
import { fillRepository, pathOf } from './large-repository.ts'
import { elapsedMs, medians, report } from './measure.ts'

const [FILES, TURNS, ROUNDS] = [process.env.FILES ?? 20_000, process.env.TURNS ?? 300, process.env.ROUNDS ?? 3].map(
  Number,
) as [number, number, number]
let count = 0
const someWork = () =>
  Object.fromEntries(
    Array.from({ length: 10 }, () => [pathOf((++count * 37) % FILES), lines(41, { 1: `edit ${count}` })]),
  )

{
  await using day = new Day(undefined, { check: 'true' })
  const { project, weft } = day
  await fillRepository(project, FILES)
  const addWorktree = () => {
    const branch = `by-hand-${++count}`
    project.git('worktree', 'add', '--quiet', '-b', branch, join(weft.scratch, branch))
    return { branch, files: new Repository(join(weft.scratch, branch)) }
  }

  const landing = await medians(ROUNDS, {
    git() {
      const { branch, files } = addWorktree()
      files.write(someWork())
      files.git('status')
      project.commit(someWork())
      return elapsedMs(() => {
        files.commit({})
        files.git('merge', '--quiet', '--no-edit', 'main')
        project.git('merge', '--quiet', '--squash', branch)
        project.git('commit', '--quiet', '--message=Landed')
        project.git('worktree', 'remove', files.root)
        project.git('branch', '--delete', '--force', branch)
      })
    },
    async weft() {
      const session = await day.start(someWork())
      await day.task(session)
      project.commit(someWork())
      return elapsedMs(async () => {
        const [result] = await day.land(session)
        if (!result?.landed) throw new Error(result?.message)
      })
    },
  })
  report(`Commit, merge, squash and clean-up with git, in ${FILES} files`, landing.git, 'ms')
  report('What Land adds to that', landing.weft - landing.git, 'ms', 1000)

  const starting = await medians(ROUNDS, {
    git: () => elapsedMs(addWorktree),
    async weft() {
      const service = await day.run(Workspace)
      const runs = Array.from({ length: 12 }, () => ({ agent: 'helper' }))
      const startedAt = performance.now()
      const { sessions } = await day.run(createRuns({ folder: project.root, runs, worktree: {} }))
      await day.run(service.ready(sessions[0]!))
      const first = performance.now() - startedAt
      await day.run(Effect.forEach(sessions, (session) => service.ready(session)))
      return first
    },
  })
  report('git worktree add', starting.git, 'ms')
  report('The first run of twelve is ready to start, to that', starting.weft / starting.git, 'x', 1.3)
}

for (const place of ['worktree', 'folder'] as const) {
  await using day = new Day(Object.fromEntries(Array.from({ length: 100 }, (_, n) => [pathOf(n), lines(40)])))
  const after = async (turns: number) => {
    const session = place === 'worktree' ? await day.worktree() : await day.session()
    for (let turn = 0; turn < turns; turn++) {
      day.project.write({ [pathOf(99)]: `user ${++count}` })
      await day.turn(session, { [pathOf(turn % 10)]: lines(40, { 1: `turn ${count}` }) })
    }
    return session
  }
  const [many, few] = [await after(TURNS), await after(TURNS / 10)]
  const subjects = {
    Changes: (session: Session) => day.changes(session),
    'The commit plan': (session: Session) => day.run(planCommit(session)),
  }
  for (const [name, load] of Object.entries(subjects)) {
    const ms = await medians(15, { many: () => elapsedMs(() => load(many)), few: () => elapsedMs(() => load(few)) })
    report(`${name} in a ${place} after ${TURNS} turns, to after ${TURNS / 10}`, ms.many / ms.few, 'x', 1.5)
  }
}
