import { existsSync } from 'node:fs'
import { readFile, rename, rm, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { Effect } from 'effect'
import { WeftError } from '../../../common/errors.ts'
import { Processes } from '../../processes/index.ts'
import { onDisk } from '../disk.ts'
import { commitOf, currentBranch } from '../git/repository.ts'
import { ask, git, PLAIN_DIFF } from '../git/run.ts'
import { present } from '../session-files.ts'
import { filesOf, takeSnapshot } from '../snapshots/snapshot.ts'
import type { Site } from '../snapshots/store.ts'
import { branchesInUse, freeBranch } from './branch-name.ts'
import { checkOut, originOf, overlay, unregister } from './checkout.ts'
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

/** Deletes what is left of a worktree's folder. It can be run again after a kill. */
const finishClosing = Effect.fnUntraced(function* (site: Site, worktree: Worktree) {
  const { root, snapshots, closedAt = 0, readyAt = Infinity } = worktree
  if (existsSync(closingOf(root))) {
    const saved = new Set(snapshots.final ? yield* filesOf(site, snapshots.final) : [])
    yield* onDisk(() =>
      removeSparing(closingOf(root), leftoversOf(root), (path) => (saved.has(path) ? closedAt : readyAt)),
    )
  }
  yield* unregister(site)
})

/** Saves all that a worktree holds, and removes its folder, and its branch if that has no commits. Hold the store's lock. */
export const close = Effect.fnUntraced(function* (site: Site, worktree: Worktree) {
  const { root } = worktree
  if (!existsSync(root) || worktree.phase === 'closed') {
    const final = yield* present({ site, worktree })
    return yield* finishClosing(site, yield* updateWorktree(root, { phase: 'closed', snapshots: { final } }))
  }
  const gitFolder = (yield* ask(site, 'rev-parse', '--absolute-git-dir')) ?? ''
  for (const [name, reason] of Object.entries(UNSAVEABLE)) {
    if (existsSync(join(gitFolder, name))) return yield* new WeftError({ message: reason })
  }
  yield* (yield* Processes).stopIn(root)
  const head = yield* commitOf(site, 'HEAD')
  let branch = yield* currentBranch(site)
  if (branch === undefined) {
    branch = yield* freeBranch(site, `${worktree.branch}-detached`)
    yield* git(site, ['switch', '--quiet', '--create', branch])
  }
  const staged = yield* git(site, ['diff', '--cached', '--binary', ...PLAIN_DIFF])
  yield* onDisk(() => (staged.text ? writeFile(stagedOf(root), staged.bytes) : rm(stagedOf(root), { force: true })))

  const closedAt = Date.now() + 1
  yield* updateWorktree(root, { head, branch, closedAt, snapshots: { final: yield* takeSnapshot(site) } })
  yield* onDisk(() => rename(root, closingOf(root)))
  yield* finishClosing(site, yield* updateWorktree(root, { phase: 'closed' }))
  if (head && head === worktree.base && branch === worktree.branch) {
    yield* Effect.ignore(git(originOf(site), ['branch', '--delete', branch]))
  }
}, Effect.uninterruptible)

/** Brings a closed worktree's folder back, with its files as they were. Hold the store's lock. */
export const reopen = Effect.fnUntraced(function* (site: Site, worktree: Worktree) {
  const { root } = worktree
  const origin = originOf(site)
  const final = yield* present({ site, worktree })
  yield* updateWorktree(root, { phase: 'closed', snapshots: { final } })
  yield* finishClosing(site, worktree)

  if (!existsSync(join(root, '.git'))) {
    const last = worktree.head ?? worktree.base
    const commit = (last && (yield* commitOf(origin, last))) ?? (yield* commitOf(origin, 'HEAD'))
    // A branch that the user has since checked out or added to is theirs now, and the session goes on beside it.
    const tip = yield* commitOf(origin, `refs/heads/${worktree.branch}`)
    const moved = worktree.head !== undefined && tip !== undefined && tip !== worktree.head
    const taken = moved || (yield* branchesInUse(origin)).includes(worktree.branch)
    yield* checkOut(site, taken ? yield* freeBranch(origin, worktree.branch) : worktree.branch, commit)
  }
  yield* overlay(site, final)
  if (existsSync(stagedOf(root))) {
    const input = yield* onDisk(() => readFile(stagedOf(root)))
    yield* git(site, ['apply', '--cached', '--whitespace=nowarn'], { input }).pipe(
      Effect.andThen(onDisk(() => rm(stagedOf(root)))),
      Effect.ignore,
    )
  }
  return yield* updateWorktree(root, {
    branch: (yield* currentBranch(site)) ?? worktree.branch,
    phase: 'preparing',
    outcome: undefined,
    readyAt: undefined,
    snapshots: { final: undefined },
  })
}, Effect.uninterruptible)
