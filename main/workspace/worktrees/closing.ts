import { existsSync } from 'node:fs'
import { rename, rm, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { Effect, Schedule } from 'effect'
import { WeftError } from '../../../common/errors.ts'
import { Processes } from '../../processes/index.ts'
import { onDisk } from '../disk.ts'
import { currentBranch, isAncestor, resolveAll } from '../git/repository.ts'
import { git, PLAIN_DIFF } from '../git/run.ts'
import { Sites } from '../sites.ts'
import { filesOf, takeSnapshot } from '../snapshots/snapshot.ts'
import type { Site } from '../snapshots/store.ts'
import { isOnDisk, originOf, present, type WorktreeFiles } from '../tasks/files.ts'
import { pinAside } from '../tasks/aside.ts'
import { freeBranch } from './branch-name.ts'
import { unregister } from './checkout.ts'
import { leftoversOf, removeSparing } from './leftovers.ts'
import { updateWorktree, type Worktree } from './rows.ts'

const closingOf = (root: string): string => `${root}.closing`
export const stagedOf = (root: string): string => `${root}.staged.patch`

/** Parts of a worktree's git folder that hold work, and would go with it. */
const UNSAVEABLE = {
  modules: 'it has submodules with their own history',
  'rebase-merge': 'a rebase is under way in it',
  'rebase-apply': 'a rebase is under way in it',
  MERGE_HEAD: 'a merge is under way in it',
  locked: 'it is locked',
}

/** Deletes the folder that a closed worktree was renamed to. It can be run again after a kill. */
export const removeFolder = Effect.fnUntraced(function* (site: Site, worktree: Worktree) {
  const { root, snapshots, closedAt = 0, readyAt = Infinity } = worktree
  if (existsSync(closingOf(root))) {
    const saved = new Set(snapshots.final ? yield* filesOf(site, snapshots.final) : [])
    yield* onDisk(() =>
      removeSparing(closingOf(root), leftoversOf(root), (path) => (saved.has(path) ? closedAt : readyAt)),
    )
  }
  if (worktree.removing) yield* updateWorktree(root, { removing: undefined })
})

/** Deletes what is left of a worktree. With `later`, its folder is left to `removeFolder`. */
export const finishClosing = Effect.fnUntraced(function* (site: Site, worktree: Worktree, later = false) {
  // Nobody has worked in a folder whose checkout was cut short.
  if (worktree.building) yield* onDisk(() => rm(worktree.root, { recursive: true, force: true, maxRetries: 3 }))
  yield* unregister(site)
  if (worktree.aside) yield* pinAside(originOf(site), worktree.task)
  if (!later) yield* removeFolder(site, worktree)
})

/** Deletes the worktree's branch if it has no commits but the target's. */
const dropSpentBranch = Effect.fnUntraced(function* (
  site: Site,
  { branch, base, target, head: last = base }: Worktree,
) {
  const origin = originOf(site)
  const [head] = yield* resolveAll(origin, [`refs/heads/${branch}`])
  if (!head || head !== last || branch === target) return
  if (head === base || (yield* isAncestor(origin, head, `refs/heads/${target}`))) {
    yield* Effect.ignore(git(origin, ['branch', '--delete', '--force', branch]))
  }
})

/** Saves all that a worktree holds, and removes its folder. */
export const close = Effect.fnUntraced(function* (files: WorktreeFiles, later: boolean) {
  const { site, worktree } = files
  const { root } = worktree
  const reading = (yield* Sites).reading(site)
  if (!isOnDisk(worktree)) {
    const final = worktree.snapshots.start ? yield* present(files) : worktree.snapshots.final
    yield* finishClosing(site, yield* updateWorktree(root, { phase: 'closed', snapshots: { final } }))
    return yield* dropSpentBranch(site, worktree)
  }
  for (const [name, reason] of Object.entries(UNSAVEABLE)) {
    const isWefts = name === 'MERGE_HEAD' && worktree.conflict
    if (!isWefts && existsSync(join(worktree.gitFolder ?? '', name))) return yield* new WeftError({ message: reason })
  }
  yield* (yield* Processes).stopIn(root)
  const [head, mergeHead] = yield* resolveAll(site, ['HEAD', 'MERGE_HEAD'])
  const current = yield* currentBranch(site)
  const branch = current === undefined ? yield* freeBranch(site, `${worktree.branch}-detached`) : worktree.branch
  if (current === undefined) yield* git(site, ['branch', '--', branch])
  const staged = yield* git(site, ['diff', '--cached', '--binary', ...PLAIN_DIFF])
  yield* onDisk(() => (staged.text ? writeFile(stagedOf(root), staged.bytes) : rm(stagedOf(root), { force: true })))

  const closedAt = Date.now() + 1
  yield* reading(
    Effect.flatMap(takeSnapshot(site), (final) =>
      updateWorktree(root, { head, mergeHead, branch, closedAt, snapshots: { final } }),
    ),
  )
  // Windows refuses while any program has a file open in it, as a virus scanner does for a moment.
  const patience = { schedule: Schedule.spaced('200 millis'), times: process.platform === 'win32' ? 15 : 0 }
  yield* onDisk(() => rename(root, closingOf(root))).pipe(Effect.retry(patience))
  yield* finishClosing(site, yield* updateWorktree(root, { phase: 'closed', removing: true }), later)
  if (current === worktree.branch) yield* dropSpentBranch(site, { ...worktree, head })
}, Effect.uninterruptible)
