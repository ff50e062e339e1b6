import { join } from 'node:path'
import { Effect } from 'effect'
import { WeftError } from '../../../common/errors.ts'
import type { KeepResult } from '../../../common/workspace.ts'
import { applyUndoably } from '../checkpoints/record.ts'
import { isMisspelt, statOf } from '../disk.ts'
import { currentBranch, misspeltSince, visibleIn } from '../git/repository.ts'
import { describeTreeEdits, treeEdits } from '../git/trees.ts'
import { Sites } from '../sites.ts'
import { describeEdits } from '../snapshots/diff.ts'
import { planMerge } from '../snapshots/merge.ts'
import { takeSnapshot, uncoveredBy } from '../snapshots/snapshot.ts'
import type { Site } from '../snapshots/store.ts'
import { snapshotsOfWork } from '../tasks/changes.ts'
import { Checks } from '../tasks/checks.ts'
import { filesInWorktree, isOnDisk, originOf, requireIdle, type WorktreeFiles } from '../tasks/files.ts'
import { AT_REST, totalsOf, upToDate } from '../tasks/measure.ts'
import { authorOf, type Kept, taskOf, type TaskRecord, updateTask } from '../tasks/rows.ts'
import { readWork, unresolvedIn, type Work } from '../tasks/work.ts'
import { noteOn } from '../wording.ts'
import { leftoversOf } from '../worktrees/leftovers.ts'
import { getWorktree, updateWorktree, wasWrittenSinceSetUp, type Worktree } from '../worktrees/rows.ts'
import { Worktrees } from '../worktrees/worktrees.ts'
import { planTrackedSecrets } from './tracked-secrets.ts'

/** Files that the agent wrote and the user would expect, but that no snapshot holds. */
const unkeepable = Effect.fnUntraced(function* (site: Site, worktree: Worktree, snapshot: string) {
  if (!statOf(site.root)) return []
  const isUncovered = yield* uncoveredBy(site, snapshot)
  const candidates = new Set([...(yield* visibleIn(site)), ...worktree.copied].filter(isUncovered))
  return [...candidates].filter((path) => !isMisspelt(path) && wasWrittenSinceSetUp(worktree, join(site.root, path)))
})

/** Records which files a set-up or check wrote, and gives a note that names them. */
export const leaveOut = Effect.fnUntraced(function* ({ site }: WorktreeFiles, { repository, disk, files }: Work) {
  const { leftOut: earlier = [], copied } = yield* getWorktree(site.root)
  const now = (yield* treeEdits(repository, files, disk.tree))
    .map(({ path }) => path)
    .filter((path) => !copied.includes(path))
  const { leftOut = [] } = yield* updateWorktree(site.root, { leftOut: [...new Set([...earlier, ...now])] })
  return noteOn(
    leftOut,
    (names) =>
      `What was written while the set-up or a check ran is left out: ${names}. If any of it is yours, Continue or a rewind brings it back.`,
  )
})

/** From now on the task is measured from its present files, so that only new work is handed over the next time. */
export const markKept = Effect.fnUntraced(function* (
  { task, site }: WorktreeFiles,
  work: Work,
  own: Effect.Success<ReturnType<typeof snapshotsOfWork>>,
  outcome: Kept,
) {
  const { snapshots } = yield* getWorktree(site.root)
  const kept = [
    ...(yield* describeEdits(site, own.from, own.to, own.edits)),
    ...(yield* describeTreeEdits(work.repository, { from: work.start, to: work.files, edits: own.uncovered })),
  ]
  const start = { base: work.base.tree, files: work.files, at: Date.now() }
  yield* updateTask(task.id, {
    outcome,
    problem: undefined,
    measure: { ...AT_REST, ...totalsOf(kept), key: '', version: work.files },
  })
  yield* updateWorktree(site.root, {
    start,
    conflict: undefined,
    snapshots: { start: own.to, unkept: snapshots.unkept ?? snapshots.start },
  })
})

/** Work that is taken out of the user's folder again is in the worktree alone. */
export const unkeep = Effect.fnUntraced(function* ({ id, worktree }: TaskRecord) {
  const start = worktree?.snapshots.unkept
  if (worktree && start) yield* updateWorktree(worktree.root, { start: undefined, snapshots: { start } })
  return yield* updateTask(id, ({ outcome }) =>
    outcome?.kind === 'kept' ? { outcome: undefined, measure: undefined } : {},
  )
})

const apply = Effect.fnUntraced(function* (files: WorktreeFiles) {
  const { task, site, worktree } = files
  const folder = originOf(site)
  const work = yield* readWork(files)
  const unresolved = unresolvedIn(worktree, work)
  if (unresolved.length > 0) {
    const reason = 'It still holds conflict markers in the worktree.'
    return { conflicts: unresolved.map((path) => ({ path, reason })), applied: 0, notes: [] }
  }
  const own = yield* snapshotsOfWork(files, work)
  const ours = yield* takeSnapshot(folder)
  const merge = yield* planMerge(folder, { base: own.from, ours, theirs: own.to }, own.edits)
  const secrets = yield* planTrackedSecrets(site, worktree, work.base.commit, merge.edits)
  const conflicts = [...merge.conflicts, ...secrets.conflicts]
  if (conflicts.length > 0) return { conflicts, applied: 0, notes: [] }

  const edits = [...merge.edits, ...secrets.edits]
  const secretPaths = secrets.edits.map(({ path }) => path)
  const left = (yield* unkeepable(site, worktree, own.to)).filter((path) => !secretPaths.includes(path))
  const branch = yield* currentBranch(folder)
  const notes = [
    ...(worktree.target && branch !== worktree.target
      ? [`The work began on ${worktree.target}, and is now in your folder on ${branch ?? 'a detached head'}.`]
      : []),
    ...noteOn(
      secretPaths,
      (names) =>
        `Also applied: ${names}. Weft neither shows nor undoes changes to files that may hold secrets, so check them with git diff.`,
    ),
    ...noteOn(
      left,
      (names) => `Ignored, secret and very large files are not applied: find ${names} in ${leftoversOf(site.root)}.`,
    ),
    ...noteOn(
      isOnDisk(worktree) ? yield* misspeltSince(site, worktree.readyAt ?? Infinity) : [],
      (names) => `Files whose names are not UTF-8 are not applied: find ${names} in ${leftoversOf(site.root)}.`,
    ),
    ...(yield* leaveOut(files, work)),
  ]
  const span = { sessionId: authorOf(task), kind: 'keep', label: 'Kept in your folder', before: ours } as const
  const undo = edits.length > 0 ? yield* applyUndoably(folder, span, edits) : undefined
  yield* markKept(files, work, own, { kind: 'kept', checkpoint: undo })
  return { conflicts, applied: edits.length, undo, notes }
})

/** Applies a task's work to the user's folder, all or none, and then cleans the worktree up. */
export const keep = Effect.fnUntraced(function* (id: string) {
  const sites = yield* Sites
  const stored = yield* taskOf(id)
  yield* requireIdle(stored)
  yield* (yield* Checks).stop(stored.id)
  const task = yield* upToDate(stored)
  if (task.outcome?.kind === 'landed') return yield* new WeftError({ message: 'This work has landed already.' })
  // With nothing new since it was kept, the user wants the whole of it once more.
  const files = yield* filesInWorktree(task.outcome ? yield* unkeep(task) : task)
  const result: KeepResult = yield* sites.exclusive(files.site.root)(sites.locked(files.site)(apply(files)))
  if (result.conflicts.length > 0) return result
  return { ...result, notes: [...result.notes, ...(yield* (yield* Worktrees).close(files.worktree))] }
}, Effect.uninterruptible)
