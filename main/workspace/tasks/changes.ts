import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { Effect } from 'effect'
import { isSecretFile } from '../../../common/secret-files.ts'
import { type ChangeSet, pathsOf } from '../../../common/workspace.ts'
import { changeSet } from '../checkpoints/changes.ts'
import { isMisspelt, parentsOf } from '../disk.ts'
import { describeTreeEdits, SUBMODULE, treeEdits } from '../git/trees.ts'
import { Sites } from '../sites.ts'
import { deriveSnapshot } from '../snapshots/convert.ts'
import { type Edit, editsBetween, rawEdits } from '../snapshots/diff.ts'
import { uncoveredBy } from '../snapshots/snapshot.ts'
import { getWorktree } from '../worktrees/rows.ts'
import { filesInWorktree, filesOfTask, isOnDisk, originOf, present, type WorktreeFiles } from './files.ts'
import { workInFolder } from './folder-work.ts'
import { upToDate } from './measure.ts'
import { keepShown, type Landed, type TaskRecord } from './rows.ts'
import { ownWork, pointAt, readWork, type Work } from './work.ts'

const NO_SNAPSHOT = '0'.repeat(40)

const reversed = ({ path, before, after }: Edit): Edit => ({ path, before: after, after: before })
const among = (edits: readonly Edit[]): ((edit: Edit) => boolean) => {
  const paths = new Set(edits.map(({ path }) => path))
  return ({ path }) => paths.has(path)
}
const isPlainFile = ({ path, before, after }: Edit): boolean =>
  before?.mode !== SUBMODULE && after?.mode !== SUBMODULE && !isMisspelt(path)

/** Git sees a submodule or a nested repository as one entry, so changes inside those come from the snapshots. */
export const nestedEdits = Effect.fnUntraced(function* ({ site, worktree }: WorktreeFiles, now: string) {
  const edits = yield* editsBetween(site, worktree.snapshots.start ?? now, now)
  const root = isOnDisk(worktree) ? site.root : site.origin
  return edits.filter(({ path }) => [...parentsOf(path)].some((parent) => existsSync(join(root, parent, '.git'))))
})

/**
 * A worktree's own work as two snapshots, which differ in nothing else. `uncovered` is the work on files that no snapshot
 * may hold. Keep the store from being swept.
 */
export const snapshotsOfWork = Effect.fnUntraced(function* (files: WorktreeFiles, work: Work) {
  const { site } = files
  const { repository } = work
  const worktree = yield* getWorktree(site.root)
  const now = yield* present(files)
  const isUncovered = yield* uncoveredBy(site, now)
  const isCovered = (edit: Edit): boolean => isPlainFile(edit) && !isUncovered(edit.path) && !isSecretFile(edit.path)

  const all = (yield* treeEdits(repository, work.start, work.files)).filter(among((yield* ownWork(work)).edits))
  const own = all.filter(isCovered)
  const byproducts = (yield* treeEdits(repository, work.disk.tree, work.files)).filter(isCovered)
  const to = yield* deriveSnapshot(site, now, { committed: { repository, edits: byproducts } })

  // A file that is as it was at the start is taken from then, with the line endings that it had in the user's folder.
  const first = worktree.snapshots.start ?? now
  const hasMoved = among(yield* treeEdits(repository, worktree.start?.files ?? work.start, work.start))
  const isAsAtFirst = among([...own.filter((edit) => !hasMoved(edit)), ...(yield* nestedEdits(files, to))])
  const back = yield* rawEdits(site, to, first)
  const moved = own.filter(hasMoved).map(reversed)
  const from =
    moved.length === 0 && back.every(isAsAtFirst)
      ? first
      : yield* deriveSnapshot(site, to, { stored: back.filter(isAsAtFirst), committed: { repository, edits: moved } })
  const uncovered = all.filter((edit) => !isCovered(edit) && !isMisspelt(edit.path))
  return { from, to, edits: yield* rawEdits(site, from, to), uncovered }
})

const changesInWorktree = Effect.fnUntraced(function* (files: WorktreeFiles) {
  const work = yield* readWork(files)
  const snapshots = yield* snapshotsOfWork(files, work)
  const changes = yield* changeSet(files.site, snapshots)
  const hidden = yield* describeTreeEdits(work.repository, {
    from: work.start,
    to: work.files,
    edits: snapshots.uncovered,
  })
  const unshown = hidden.map((file) => ({ ...file, binary: true, author: 'session' as const }))
  return { ...changes, files: [...changes.files, ...unshown] }
})

/** What the target gained in the task's files when the work landed. */
const landedChanges = Effect.fnUntraced(function* (files: WorktreeFiles, { commit, previous }: Landed) {
  const repository = originOf(files.site)
  const own = new Set(files.task.measure?.paths)
  const edits = (yield* treeEdits(repository, (yield* pointAt(repository, previous)).tree, commit)).filter(
    (edit) => own.has(edit.path) && isPlainFile(edit) && !isSecretFile(edit.path),
  )
  const to = yield* deriveSnapshot(repository, yield* present(files), { committed: { repository, edits } })
  const from = yield* deriveSnapshot(repository, to, { committed: { repository, edits: edits.map(reversed) } })
  return yield* changeSet(repository, { from, to, edits: yield* rawEdits(repository, from, to) })
})

const wholeChanges = Effect.fnUntraced(function* (task: TaskRecord) {
  const { worktree, outcome } = task
  if (worktree && outcome?.kind === 'landed') return yield* landedChanges(yield* filesInWorktree(task), outcome)
  if (worktree && !outcome) return yield* changesInWorktree(yield* filesInWorktree(task))
  const files = yield* filesOfTask(task)
  const { unkept: from, start: to } = worktree?.snapshots ?? {}
  if (outcome?.kind === 'kept' && outcome.taken && from && to) {
    return yield* changeSet(files.site, { from, to, edits: yield* editsBetween(files.site, from, to) })
  }
  const work = yield* workInFolder(files)
  return yield* changeSet(files.site, work, work.authors)
})

/** A task's own work. With `since`, the `to` of an earlier answer, only what has changed in its files after that. */
export const changesOf = Effect.fnUntraced(function* (stored: TaskRecord, since?: string) {
  const { worktree } = stored
  if (worktree && (!worktree.snapshots.start || (!worktree.worked && worktree.phase === 'preparing'))) {
    const nothing: ChangeSet = { root: worktree.root, from: NO_SNAPSHOT, to: NO_SNAPSHOT, files: [] }
    return nothing
  }
  const task = yield* upToDate(stored)
  const { site } = yield* filesOfTask(task)
  return yield* Effect.gen(function* () {
    const whole: ChangeSet = yield* wholeChanges(task)
    yield* keepShown(task, site, whole.from, whole.to)
    const later = since ? yield* Effect.option(editsBetween(site, since, whole.to)) : undefined
    if (!since || later?._tag !== 'Some') return whole
    // The earlier answer's files may differ in what the target brought in too, which is not the task's.
    const own = new Set(whole.files.flatMap(pathsOf))
    return yield* changeSet(site, { from: since, to: whole.to, edits: later.value.filter(({ path }) => own.has(path)) })
  }).pipe((yield* Sites).reading(site))
})
