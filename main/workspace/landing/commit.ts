import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { Effect } from 'effect'
import type { SessionRecord } from '../../../common/sessions.ts'
import type { CommitPlan } from '../../../common/workspace.ts'
import { stepsSince } from '../checkpoints/authors.ts'
import { requireUnchanged } from '../checkpoints/record.ts'
import { spansOfTask } from '../checkpoints/rows.ts'
import { isMisspelt } from '../disk.ts'
import { refreshIndex, stage } from '../git/files.ts'
import { ask, git, literal, PLAIN_DIFF } from '../git/run.ts'
import { currentBranch, gitPath, uncommitted } from '../git/repository.ts'
import { indexAt, indexEntries, treeEdits } from '../git/trees.ts'
import { Sites } from '../sites.ts'
import { PATCH_LIMIT } from '../snapshots/diff.ts'
import { takeSnapshot } from '../snapshots/snapshot.ts'
import { filesOfTask, originOf, requireIdle } from '../tasks/files.ts'
import { upToDate } from '../tasks/measure.ts'
import { keepShown, taskOf } from '../tasks/rows.ts'
import { pointAt } from '../tasks/work.ts'
import { refuse } from '../wording.ts'
import { Worktrees } from '../worktrees/worktrees.ts'
import { attribute } from './attribution.ts'
import { createCommit, hooksOf } from './hooks.ts'

/** Where the task's work is. A worktree that has it, but was cleaned up, comes back. */
const openFiles = Effect.fnUntraced(function* (session: SessionRecord) {
  const task = yield* upToDate(yield* taskOf(session.id))
  if (task.worktree?.phase === 'closed' && !task.outcome) yield* (yield* Worktrees).ready(task.worktree)
  return yield* filesOfTask(yield* taskOf(task.id))
})

/** Every uncommitted file, and whether committing it would take along work that is not the task's. */
export const planCommit = Effect.fnUntraced(function* (session: SessionRecord) {
  const { task, site, worktree } = yield* openFiles(session)
  const seen = yield* (yield* Sites).reading(site)(Effect.tap(takeSnapshot(site), (id) => keepShown(task, site, id)))
  const changed = yield* uncommitted(site)
  const steps = yield* stepsSince(site, yield* spansOfTask(task.id, site.root), seen)
  const authors = yield* attribute(
    site,
    steps,
    changed.map(({ path }) => path),
  )
  // Committing replaces the staged version, which may be all that is left of an edit of the user's.
  for (const { path, partlyStaged } of worktree ? [] : changed) {
    if (partlyStaged && authors.get(path) === 'session') authors.set(path, 'both')
  }
  const plan: CommitPlan = {
    branch: (yield* currentBranch(site)) ?? null,
    seen,
    files: changed.map(({ path, status }) => ({ path, status, author: authors.get(path) ?? 'others' })),
  }
  return plan
})

export const commitPatch = Effect.fnUntraced(function* (session: SessionRecord, path: string) {
  const { site } = yield* filesOfTask(yield* taskOf(session.id))
  const file = (yield* uncommitted(site)).find((each) => each.path === path)
  if (!file) return ''
  const subject = file.untracked
    ? ['--no-index', '--', '/dev/null', path]
    : [(yield* pointAt(site, 'HEAD')).tree, '--', literal(path)]
  const options = { accept: (status: number) => status === 1, limit: PATCH_LIMIT }
  return (yield* git(site, ['diff', '--ignore-submodules=dirty', ...PLAIN_DIFF, ...subject], options)).text
})

/** Commits just `paths`, with the user's hooks and identity. Whatever else the user has staged stays staged. */
export const commit = Effect.fnUntraced(function* (
  session: SessionRecord,
  { message, seen, paths }: { message: string; seen: string; paths: readonly string[] },
) {
  const files = yield* openFiles(session)
  const { task, site, worktree } = files
  yield* requireIdle(task)
  const misspelt = paths.find(isMisspelt)
  if (misspelt) {
    return yield* refuse(
      `The name ${misspelt} is not UTF-8, so nothing was committed. Leave it out, rename it, or commit it from a terminal.`,
    )
  }
  if (existsSync(yield* gitPath(site, 'MERGE_HEAD')))
    return yield* refuse('A merge is under way, so single files cannot be committed.')
  const branch = yield* currentBranch(site)
  if (worktree && branch === worktree.target && branch)
    return yield* refuse(`The worktree is on ${branch}, which only Land changes.`)
  const chosen = new Set(paths)
  yield* (yield* Sites).reading(site)(
    Effect.flatMap(takeSnapshot(site), (now) => requireUnchanged(site, seen, now, chosen)),
  )

  const head = yield* pointAt(site, 'HEAD')
  const hooks = yield* hooksOf(files)
  const index = indexAt(site, join(hooks.scratch, 'index'))
  yield* index.git(['read-tree', head.tree])
  const changed = (yield* uncommitted(site)).map(({ path }) => path).filter((path) => chosen.has(path))
  yield* stage(
    site.root,
    index,
    changed.map((path) => path.replace(/\/$/, '')),
  )
  if ((yield* index.tree) === head.tree) return yield* refuse('Those files have nothing to commit.')

  const text = yield* hooks.beforeCommit(message, index.file)
  const tree = yield* index.tree
  const id = yield* createCommit(originOf(site), { tree, parents: [head.commit], message: text })
  const ref = branch ? [`refs/heads/${branch}`] : ['--no-deref', 'HEAD']
  // The index goes first: cut short after that, the files are merely staged.
  yield* git(site, ['update-index', '-z', '--index-info'], {
    input: indexEntries(yield* treeEdits(site, head.tree, tree)),
  })
  yield* git(site, [
    'update-ref',
    '-m',
    `commit: ${text.trim().split('\n', 1).join('')}`,
    ...ref,
    id,
    head.commit ?? '',
  ])
  yield* refreshIndex(site)
  yield* Effect.ignore(hooks.run('post-commit'))
  return (yield* ask(site, 'rev-parse', '--short', id)) ?? id
}, Effect.scoped)
