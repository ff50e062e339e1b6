import { existsSync, readFileSync, renameSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import type { Repository } from '../../support/repository.ts'
import { Story } from '../../support/story.ts'
import type { Session } from '../workspace/open-workspace.ts'
import { BlamedProject, edited, ran } from './blamed-project.ts'

const ACTIONS = ['agent', 'agent', 'user', 'user', 'rename', 'commit', 'squash', 'task', 'task', 'task'] as const
const ENDINGS = ['land', 'land', 'squash', 'merge', 'rebase and land', 'keep', 'discard'] as const
const STEPS = Number(process.env.STEPS ?? 24)
const SEEDS = (process.env.SEEDS ?? '1,2').split(',').map(Number)

const filesIn = (folder: Repository) =>
  folder
    .git('ls-files', '--cached', '--others')
    .split('\n')
    .filter((path) => path && existsSync(join(folder.root, path)))

const textOf = (folder: Repository, path: string) => readFileSync(join(folder.root, path), 'utf8')

function commitAll(folder: Repository) {
  folder.git('add', '--all')
  folder.git('commit', '--quiet', '--allow-empty', '--message', 'Work')
}

async function play(seed: number) {
  const story = new Story(seed)
  const start = (): string => Array.from({ length: 4 }, () => story.newFunction(null)).join('')
  await using bench = new BlamedProject({ 'a.js': start(), 'b.js': start(), 'c.js': start() })
  const { project } = bench
  const firstCommit = project.git('rev-parse', 'HEAD').trim()
  const tasks: { session: Session; path: string }[] = []
  let names = 0

  /** A file that no open task has, so that nothing conflicts. */
  const freeFile = () => story.pick(filesIn(project).filter((path) => !tasks.some((task) => task.path === path)))
  const userEdit = (folder: Repository, path: string) =>
    folder.write({ [path]: story.change(textOf(folder, path), null) })
  const rename = (folder: Repository, path: string) =>
    renameSync(join(folder.root, path), join(folder.root, `n${++names}.js`))

  const agentEdit = (session: Session, path: string, thenRename = false) =>
    bench.agentTurn(session, () => {
      const before = textOf(session.files, path)
      const after = story.change(before, session.id)
      session.files.write({ [path]: after })
      const calls = story.below(2) ? edited(path, before, after) : ran('node rewrite.js')
      if (thenRename) rename(session.files, path)
      return thenRename ? [...calls, ...ran('./rename')] : calls
    })

  async function endTask({ session, path }: (typeof tasks)[0]) {
    const ending = story.pick(ENDINGS)
    if (story.below(2)) await agentEdit(session, path, story.below(3) === 0)
    else userEdit(session.files, path)
    commitAll(project)
    if (ending === 'discard') return bench.discard(session)
    if (ending === 'keep') return bench.keep(session)
    const branch = session.files.git('branch', '--show-current').trim()
    if (ending === 'rebase and land')
      await bench.agentTurn(
        session,
        () => (commitAll(session.files), session.files.git('rebase', 'main'), ran('git rebase main')),
      )
    if (ending.endsWith('land')) return expect(await bench.land(session)).toMatchObject({ landed: true })
    commitAll(session.files)
    project.git('merge', '--quiet', ending === 'squash' ? '--squash' : '--no-edit', branch)
  }

  const score = { agents: 0, named: 0 }
  async function check() {
    for (const path of filesIn(project)) {
      const [text, named] = [textOf(project, path), await bench.blame(path)]
      const truth = story.truthOf(text)
      const wrong = text
        .split('\n')
        .flatMap((line, at) => (named[at] && named[at] !== truth[at] ? `${path}:${at + 1} ${line}` : []))
      expect(wrong, text).toEqual([])
      score.agents += truth.filter(Boolean).length
      score.named += named.filter(Boolean).length
    }
  }

  for (let step = 0; step < STEPS; step++) {
    const action = story.pick(ACTIONS)
    if (action === 'agent') await agentEdit(await bench.session(), freeFile(), story.below(5) === 0)
    else if (action === 'user') userEdit(project, freeFile())
    else if (action === 'rename') rename(project, freeFile())
    else if (action === 'commit') commitAll(project)
    else if (action === 'squash' && tasks.length === 0) {
      project.git('reset', '--soft', firstCommit)
      commitAll(project)
    } else if (tasks.length > story.below(2)) await endTask(tasks.shift()!)
    else {
      commitAll(project)
      const task = { path: freeFile(), session: await bench.worktree({ branch: `weft/task-${step}` }) }
      tasks.push(task)
      await bench.ready(task.session)
      await agentEdit(task.session, task.path)
    }
    if (step % 4 === 3) await check()
  }
  for (const task of tasks) await endTask(task)
  await check()
  return score
}

test.each(SEEDS)(
  "blame never names the wrong session, and names nearly all of agents' lines (seed %i)",
  { timeout: 120_000 },
  async (seed) => {
    const { agents, named } = await play(seed)
    if (process.env.SEEDS) console.log(`Seed ${seed}: ${named} of ${agents}`)
    expect(agents).toBeGreaterThan(50)
    expect(named / agents).toBeGreaterThanOrEqual(0.95)
  },
)
