import { Effect } from 'effect'
import type { FileChange } from '../../../common/transcript/index.ts'
import { pathsOf } from '../../../common/workspace.ts'
import { hasChangedFiles } from '../checkpoints/rows.ts'
import { commitOf, isAncestor, resolveAll, uncommitted } from '../git/repository.ts'
import { ask, git, linesOf, literal } from '../git/run.ts'
import { describeTreeEdits, mergeTrees, treeEdits } from '../git/trees.ts'
import { Sites } from '../sites.ts'
import { describeEdits } from '../snapshots/diff.ts'
import { inStore, type Site } from '../snapshots/store.ts'
import { updateWorktree } from '../worktrees/rows.ts'
import { filesInWorktree, filesOfTask, isOnDisk, originOf, type TaskFiles, type WorktreeFiles } from './files.ts'
import { workInFolder } from './folder-work.ts'
import { type Landed, type Measure, type TaskRecord, updateTask } from './rows.ts'
import { ownWork, pointAt, readWork, unresolvedIn, type Work } from './work.ts'

/** How many of the target's commits are tried when looking for a squash of the task. */
const SQUASHES_TRIED = 5
const NAMED_PATHS = 50

type Finding = Pick<TaskRecord, 'measure' | 'outcome'>

export const totalsOf = (files: readonly FileChange[]): Pick<Measure, 'added' | 'removed' | 'files' | 'paths'> => ({
  added: files.reduce((sum, { added }) => sum + added, 0),
  removed: files.reduce((sum, { removed }) => sum + removed, 0),
  files: files.length,
  paths: files.flatMap(pathsOf),
})

export const AT_REST = { behind: 0, targetConflicts: [], unresolved: [] }

const seenLanded = (commit: string, previous: string | undefined, version: string): Landed => ({
  kind: 'landed',
  commit,
  previous,
  at: Date.now(),
  byWeft: false,
  version,
})

/** A commit of the target that holds all of a change, though later ones changed the same lines again. */
const findSquash = Effect.fnUntraced(function* (
  repository: Site,
  { from, to }: Record<'from' | 'to', string>,
  range: string,
  paths: readonly string[],
) {
  const args = ['log', '--reverse', '--no-show-signature', '--format=%H %T', range, '--']
  const commits = linesOf(yield* git(repository, [...args, ...paths.slice(0, NAMED_PATHS).map(literal)]))
  // The last is the target as it is, which conflicts.
  for (const line of commits.slice(0, -1).slice(0, SQUASHES_TRIED)) {
    const [commit, tree = ''] = line.split(' ')
    const merged = yield* mergeTrees(repository, { base: from, ours: to, theirs: tree })
    if (merged.tree === tree && merged.conflicts.length === 0) return commit
  }
  return undefined
})

/** Whether the target still has what landed. A rebase of the target gives it another commit, and a reset takes it away. */
const stillLanded = Effect.fnUntraced(function* (repository: Site, { commit, previous }: Landed, tip: string) {
  if (commit === tip || (yield* isAncestor(repository, commit, tip))) return true
  const [from, to, now] = yield* Effect.forEach([previous, commit, tip], (name) => pointAt(repository, name))
  if (!from || !to?.commit || !now) return true
  const { tree, conflicts } = yield* mergeTrees(repository, { base: from.tree, ours: to.tree, theirs: now.tree })
  if (conflicts.length === 0) return tree === now.tree
  return (yield* findSquash(repository, { from: from.tree, to: to.tree }, `${commit}..${tip}`, conflicts)) !== undefined
})

/** With no work left to land, the target has taken it in if it has changed one of the files that were the task's. */
const wasMerged = Effect.fnUntraced(function* ({ repository, base }: Work, last: Measure | undefined) {
  if (!last?.paths.length || last.base === base.commit) return false
  const arrived = yield* treeEdits(repository, (yield* pointAt(repository, last.base)).tree, base.tree)
  const own = new Set(last.paths)
  return arrived.some(({ path }) => own.has(path))
})

const measureWork = Effect.fnUntraced(function* ({ task, worktree }: WorktreeFiles, work: Work) {
  const { repository, head, tip, base, start, files } = work
  const last = task.measure
  const unresolved = unresolvedIn(worktree, work)
  const key = JSON.stringify([head.commit, work.mergeHead, tip.commit, start, files, unresolved])
  // `git gc` may have removed the tree, from which conflicts with other tasks are foreseen.
  if (key === last?.key && (!last.landing || (yield* resolveAll(repository, [last.landing]))[0])) return undefined

  let { outcome } = task
  if (outcome?.kind === 'landed' && tip.commit && !(yield* stillLanded(repository, outcome, tip.commit)))
    outcome = undefined
  const own = yield* ownWork(work)
  const isEmpty = own.edits.length === 0
  if (!outcome && isEmpty && tip.commit && (yield* wasMerged(work, last)))
    outcome = seenLanded(tip.commit, last?.base, files)
  if (last && outcome && (isEmpty || (outcome.kind === 'landed' && outcome.version === files))) {
    return { outcome, measure: { ...last, ...AT_REST, key, version: files, tip: tip.commit } } satisfies Finding
  }

  const measure: Measure = {
    ...AT_REST,
    ...totalsOf(yield* describeTreeEdits(repository, own)),
    key,
    version: files,
    unresolved,
    base: base.commit,
    tip: tip.commit,
  }
  if (isEmpty && outcome) return { outcome, measure } satisfies Finding
  if (!tip.commit) return { measure } satisfies Finding
  const range = base.commit ? `${base.commit}..${tip.commit}` : tip.commit
  const behind = base.commit === tip.commit ? 0 : Number(yield* ask(repository, 'rev-list', '--count', range))
  if (isEmpty) return { measure: { ...measure, behind } } satisfies Finding

  const { tree, conflicts } = yield* mergeTrees(repository, { base: start, ours: files, theirs: tip.tree })
  const isInTarget = conflicts.length === 0 && tree === tip.tree
  const squash = isInTarget
    ? tip.commit
    : conflicts.length > 0 && (yield* findSquash(repository, { from: start, to: files }, range, conflicts))
  return (
    squash
      ? { measure, outcome: seenLanded(squash, base.commit, files) }
      : { measure: { ...measure, behind, targetConflicts: conflicts, landing: tree } }
  ) satisfies Finding
})

/** The tree of a snapshot. Unlike the snapshot's id, it stays the same when an ignored file appears. */
export const versionOf = Effect.fnUntraced(function* (site: Site, snapshot: string) {
  return (yield* inStore(site, ['rev-parse', `${snapshot}^{tree}`])).text.trim()
})

/** Work in the user's own folder has landed once none of it is uncommitted. */
const measureFolder = Effect.fnUntraced(function* (files: TaskFiles) {
  const { task, site } = files
  if (!task.check && !(yield* hasChangedFiles(task.id))) {
    return task.measure
      ? undefined
      : ({ measure: { ...AT_REST, ...totalsOf([]), key: '', version: '' }, outcome: task.outcome } satisfies Finding)
  }
  const { from, to, edits } = yield* workInFolder(files)
  const version = yield* versionOf(site, to)
  const head = yield* commitOf(site, 'HEAD')
  const key = JSON.stringify([head, from, version, edits.length])
  if (key === task.measure?.key) return undefined
  const measure: Measure = { ...AT_REST, ...totalsOf(yield* describeEdits(site, from, to, edits)), key, version }
  if (task.worktree) return { measure, outcome: task.outcome } satisfies Finding
  const waiting = new Set(edits.length > 0 ? (yield* uncommitted(site)).map(({ path }) => path) : [])
  if (!head || edits.length === 0 || edits.some(({ path }) => waiting.has(path))) return { measure } satisfies Finding
  return { measure, outcome: task.outcome ?? seenLanded(head, undefined, version) } satisfies Finding
})

const measureWorktree = Effect.fnUntraced(function* (files: WorktreeFiles) {
  const { task, site, worktree } = files
  const { outcome, measure } = task
  // Until its first checkout has recorded what it starts from, all that it was given would count as its work.
  const mayHaveWork = worktree.phase === 'open' || (worktree.worked && worktree.snapshots.start)
  if (worktree.switching || !mayHaveWork) return undefined
  if (!isOnDisk(worktree)) {
    // The files of a closed worktree cannot change, so only a new commit on the target is news.
    if (outcome?.kind === 'kept') return measure ? undefined : yield* measureFolder({ task, site: originOf(site) })
    if (measure && worktree.outcome === 'discarded') return undefined
    const tip = yield* commitOf(originOf(site), `refs/heads/${worktree.target}`)
    if (measure && tip === measure.tip && measure.key) return undefined
    if (measure && outcome && (!tip || (yield* stillLanded(originOf(site), outcome, tip)))) {
      return { outcome, measure: { ...measure, tip } } satisfies Finding
    }
  }
  const work = yield* readWork(files)
  if (work.target !== undefined && work.target !== worktree.target)
    yield* updateWorktree(worktree.root, { target: work.target })
  return yield* measureWork(files, work)
})

/** Asks git how the task stands, and stores the answer. */
export const measureTask = Effect.fnUntraced(function* (task: TaskRecord) {
  const files = task.worktree ? yield* filesInWorktree(task) : yield* filesOfTask(task)
  const measuring = files.worktree ? measureWorktree({ ...files, worktree: files.worktree }) : measureFolder(files)
  const finding: Finding | undefined = yield* (yield* Sites).reading(files.site)(measuring)
  if (!finding) return task
  // A Land, Keep or undo that ended meanwhile knows better.
  const isAsRead = (now: TaskRecord): boolean =>
    JSON.stringify([now.outcome, now.move, now.worktree?.switching]) ===
    JSON.stringify([task.outcome, undefined, undefined])
  return yield* updateTask(task.id, (now) =>
    isAsRead(now) ? { measure: finding.measure, outcome: finding.outcome } : {},
  )
})

/** A finished task whose worktree has come back may have new work, which decides where its work is. */
export const upToDate = (task: TaskRecord): ReturnType<typeof measureTask> =>
  task.outcome && task.worktree && isOnDisk(task.worktree) ? measureTask(task) : Effect.succeed(task)
