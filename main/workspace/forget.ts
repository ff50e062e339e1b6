import { existsSync } from 'node:fs'
import { rm } from 'node:fs/promises'
import { basename } from 'node:path'
import { Effect } from 'effect'
import type { SessionRecord } from '../../common/sessions.ts'
import { dropSpansOf, spansOf } from './checkpoints/rows.ts'
import { onDisk } from './disk.ts'
import { committedIds, findRoot, uncommitted } from './git/repository.ts'
import { rescue } from './saved-work.ts'
import { Sites } from './sites.ts'
import { takeSnapshot } from './snapshots/snapshot.ts'
import type { Site } from './snapshots/store.ts'
import { snapshotsOfWork } from './tasks/changes.ts'
import { Checks } from './tasks/checks.ts'
import { filesInWorktree, hasMoved, isOnDisk, originOf, present, type WorktreeFiles } from './tasks/files.ts'
import { upToDate } from './tasks/measure.ts'
import { pinAside } from './tasks/aside.ts'
import { dropTask, taskOf, type TaskRecord } from './tasks/rows.ts'
import { readWork } from './tasks/work.ts'
import { leaveOut } from './landing/keep.ts'
import { stagedOf } from './worktrees/closing.ts'
import { getWorktree, type Worktree } from './worktrees/rows.ts'
import { Worktrees } from './worktrees/worktrees.ts'

const UNLANDED = 'The work of a task that was never landed, kept or pushed'

/** Uncommitted work that a worktree began with is its only copy once the user has thrown it out of their own folder. */
const rescueCarried = Effect.fnUntraced(function* (site: Site, { root, base, carried, snapshots }: Worktree) {
  if (carried.length === 0 || !snapshots.first) return
  const folder = originOf(site)
  const [then, now] = [yield* committedIds(folder, base), yield* committedIds(folder, 'HEAD')]
  const waiting = new Set((yield* uncommitted(folder)).map(({ path }) => path))
  const undone = carried.filter((path) => !waiting.has(path) && then.get(path) === now.get(path))
  if (undone.length === 0) return
  yield* rescue(site, {
    name: `${basename(root)}-yours`,
    what: 'Uncommitted work that a worktree began with, and that has since left your folder',
    from: yield* takeSnapshot(folder),
    to: snapshots.first,
    paths: undone,
  })
})

/** Saves what exists in a worktree alone. Gives whether the worktree can go. Keep the store from being swept. */
const rescueWork = Effect.fnUntraced(function* (files: WorktreeFiles) {
  const { task, site, worktree } = files
  const name = basename(site.root)
  const work = yield* readWork(files)
  const own = yield* snapshotsOfWork(files, work)
  const isSafe =
    task.outcome !== undefined || worktree.outcome === 'pushed' || own.edits.length + own.uncovered.length === 0
  if (!isSafe && isOnDisk(worktree)) return false

  yield* leaveOut(files, work)
  const { leftOut: paths = [], snapshots } = yield* getWorktree(site.root)
  const to = yield* present(files)
  if (!isSafe) yield* rescue(site, { name, what: UNLANDED, from: own.from, to })
  else if (paths.length > 0 && snapshots.first) {
    const what = 'What was written in a worktree while its set-up or a check ran'
    yield* rescue(site, { name, what, from: snapshots.first, to, paths })
  }
  yield* rescueCarried(site, worktree)
  return true
})

/** A worktree goes with its task. One with work that never landed stays on disk, or as a patch if it was closed. */
const release = Effect.fnUntraced(function* (stored: TaskRecord, site: Site, worktree: Worktree) {
  const { root, snapshots } = worktree
  if (hasMoved(worktree)) {
    const { first: from, final: to } = snapshots
    if (from && to && !stored.outcome && !existsSync(root))
      yield* rescue(site, { name: basename(root), what: UNLANDED, from, to })
    return
  }
  const files = yield* filesInWorktree(yield* upToDate(stored))
  const isUnused = !worktree.worked && !(isOnDisk(worktree) && worktree.phase === 'open')
  if (isUnused || (yield* (yield* Sites).reading(site)(rescueWork(files)))) {
    const stays = yield* (yield* Worktrees).close(worktree)
    if (stays.length === 0 && (isUnused || files.task.outcome)) yield* onDisk(() => rm(stagedOf(root), { force: true }))
  }
  if (worktree.aside) yield* pinAside(originOf(site), stored.id)
})

const rescueOverwritten = Effect.fnUntraced(function* (site: Site, sessionId: string) {
  for (const { id, root, before, after, overwritten } of yield* spansOf(sessionId)) {
    if (overwritten.length === 0 || (!after && !existsSync(root))) continue
    // A rewind that Weft was killed in has no end, though it may have replaced every file.
    const from = after ?? (yield* takeSnapshot(root === site.root ? site : { ...originOf(site), root }))
    const name = `${basename(site.origin)}-rewind-${id}`
    yield* rescue(site, { name, what: 'Edits that a rewind replaced', from, to: before, paths: overwritten })
  }
})

/** Lets go of a session's checkpoints, and of its task if it was the last. Gives the site whose store may now hold dead text. */
export const forgetSession = Effect.fnUntraced(function* (session: SessionRecord) {
  const sites = yield* Sites
  const task = yield* taskOf(session.id)
  const { worktree } = task
  const isLast = task.sessions.length === 1
  if (isLast) yield* (yield* Checks).stop(task.id)
  const root =
    (yield* spansOf(session.id))[0]?.root ?? (yield* Effect.orElseSucceed(findRoot(session.cwd), () => undefined))
  const place = worktree ?? (root === undefined ? undefined : { root, origin: root, project: session.project })
  const site = place && (yield* sites.at(place))

  yield* Effect.gen(function* () {
    if (site && existsSync(site.store)) yield* sites.reading(site)(rescueOverwritten(site, session.id))
    if (site && worktree && isLast) yield* release(task, site, worktree)
    // Without its record, a worktree that stays shows in Saved work.
  }).pipe(
    Effect.onExit((exit) =>
      isLast && (exit._tag === 'Success' || !worktree || existsSync(worktree.root)) ? dropTask(task.id) : Effect.void,
    ),
  )
  yield* dropSpansOf(session.id)
  return site && existsSync(site.store) ? site : undefined
})
