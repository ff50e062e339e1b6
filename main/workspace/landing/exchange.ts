import { Effect } from 'effect'
import { WeftError } from '../../../common/errors.ts'
import type { SessionRecord } from '../../../common/sessions.ts'
import { onDisk } from '../disk.ts'
import { planCarry, readFiles } from '../git/files.ts'
import { mergeTrees, treeEdits } from '../git/trees.ts'
import { Sites } from '../sites.ts'
import { takeSnapshot } from '../snapshots/snapshot.ts'
import type { Site } from '../snapshots/store.ts'
import { snapshotsOfWork } from '../tasks/changes.ts'
import { filesOfSession, requireIdle, worktreeFilesOf } from '../tasks/files.ts'
import { taskOf } from '../tasks/rows.ts'
import { FOLDER, pointAt, readWork, unresolvedIn } from '../tasks/work.ts'
import { listed } from '../wording.ts'
import { updateWorktree, type Worktree } from '../worktrees/rows.ts'
import { Worktrees } from '../worktrees/worktrees.ts'
import { markKept } from './keep.ts'
import { nameMarkers, switchFiles } from './switch.ts'

// Merges of uncommitted work, between a task and another folder. A conflict leaves markers in the files.

const filesOnDisk = Effect.fnUntraced(function* (site: Site) {
  return (yield* readFiles(site, (yield* pointAt(site, 'HEAD')).tree)).tree
})

/** Brings the user's folder as it is into a task's worktree, which starts from that from now on. Gives the conflicts. */
export const updateFromFolder = Effect.fnUntraced(function* ({ root, task: id }: Worktree) {
  const sites = yield* Sites
  return yield* Effect.gen(function* () {
    const files = yield* worktreeFilesOf(id)
    yield* requireIdle(files.task)
    const work = yield* readWork(files)
    const unresolved = unresolvedIn(files.worktree, work)
    if (unresolved.length > 0) return unresolved

    const { repository } = work
    const theirs = yield* filesOnDisk(repository)
    const { tree, conflicts, labels } = yield* mergeTrees(repository, { base: work.start, ours: work.files, theirs })
    const users = (yield* treeEdits(repository, work.tip.tree, theirs)).map(({ path }) => path)
    yield* sites.reading(repository)(
      Effect.flatMap(takeSnapshot(repository), (start) =>
        switchFiles(files, {
          from: work.files,
          to: tree,
          markers: { paths: conflicts, labels, with: FOLDER },
          patch: {
            start: { base: work.base.tree, files: theirs, at: Date.now() },
            snapshots: { start, unkept: start },
            carried: [...new Set([...files.worktree.carried, ...users])],
            conflict: null,
          },
        }),
      ),
    )
    return conflicts
  }).pipe(sites.exclusive(root))
})

/** Merges a task's work into the folder of a session, which may be in a turn, and cleans the task's worktree up. */
export const takeTask = Effect.fnUntraced(function* (taskId: string, into: SessionRecord) {
  const sites = yield* Sites
  const files = yield* worktreeFilesOf(taskId)
  const { site, worktree } = yield* filesOfSession(yield* taskOf(into.id), into)
  yield* requireIdle(files.task)

  const taken = yield* Effect.gen(function* () {
    const work = yield* readWork(files)
    const unresolved = unresolvedIn(files.worktree, work)
    if (unresolved.length > 0)
      return yield* new WeftError({ message: `The task still has conflicts in ${listed(unresolved)}.` })
    const ours = yield* filesOnDisk(site)
    const { tree, conflicts, labels } = yield* mergeTrees(work.repository, {
      base: work.start,
      ours,
      theirs: work.files,
    })
    const plan = yield* planCarry(site, { from: ours, to: tree })
    if (plan.conflicts.length > 0) {
      return yield* new WeftError({
        message: `Nothing was taken, since files that git ignores are in the way: ${listed(plan.conflicts)}.`,
      })
    }
    yield* plan.write
    yield* onDisk(() => nameMarkers(site.root, conflicts, labels, ['yours', `task ${files.task.id}`]))
    if (worktree && conflicts.length > 0) {
      // The agent is told of each conflict here, so only markers that it leaves count as unresolved.
      const marked = Object.fromEntries(conflicts.map((path) => [path, -1]))
      yield* updateWorktree(site.root, {
        conflict: { with: `task ${files.task.id}`, files: { ...worktree.conflict?.files, ...marked } },
      })
    }
    const own = yield* snapshotsOfWork(files, work)
    if (work.start !== work.files) yield* markKept(files, work, own, { kind: 'kept', taken: true })
    return { paths: (yield* treeEdits(site, ours, tree)).map(({ path }) => path), conflicts }
  }).pipe(Effect.scoped, sites.reading(site), sites.exclusive(`take ${site.root}`), sites.exclusive(files.site.root))

  yield* (yield* Worktrees).close(files.worktree)
  return taken
}, Effect.uninterruptible)
