import { existsSync } from 'node:fs'
import { readFile, rm } from 'node:fs/promises'
import { Effect } from 'effect'
import { WeftError } from '../../../common/errors.ts'
import { onDisk } from '../disk.ts'
import { readFiles } from '../git/files.ts'
import { resolveAll } from '../git/repository.ts'
import { git } from '../git/run.ts'
import { Sites } from '../sites.ts'
import { editsBetween } from '../snapshots/diff.ts'
import { takeSnapshot } from '../snapshots/snapshot.ts'
import type { Site } from '../snapshots/store.ts'
import { originOf, present, type WorktreeFiles } from '../tasks/files.ts'
import { pinAside } from '../tasks/aside.ts'
import { pointAt } from '../tasks/work.ts'
import { branchesInUse, freeBranch } from './branch-name.ts'
import { checkOut, overlay } from './checkout.ts'
import { finishClosing, stagedOf } from './closing.ts'
import { updateWorktree, type Worktree } from './rows.ts'

/** A branch that the user has since checked out or added to is theirs now, and the task goes on beside it. */
const placeFor = Effect.fnUntraced(function* (origin: Site, { branch, head, base }: Worktree) {
  const [last, tip, users] = yield* resolveAll(origin, [`${head ?? base}^{commit}`, `refs/heads/${branch}`, 'HEAD'])
  const commit = last ?? users
  if (last && !tip) return { branch, commit }
  const hasMoved = head !== undefined && tip !== undefined && tip !== head
  if (hasMoved || (yield* branchesInUse(origin)).includes(branch))
    return { branch: yield* freeBranch(origin, branch), commit }
  return { branch, commit, exists: tip !== undefined }
})

/** Puts a new worktree's files in place, and records them as its start. Whatever of them is not committed is the user's. */
const fillNew = Effect.fnUntraced(function* (site: Site, wanted: string | undefined) {
  const reading = (yield* Sites).reading(site)
  const { tree: base } = yield* pointAt(site, 'HEAD')
  const record = (snapshot: string, files: string, carried: readonly string[]): ReturnType<typeof updateWorktree> =>
    updateWorktree(site.root, {
      start: { base, files, at: Date.now() },
      carried,
      snapshots: { first: snapshot, start: snapshot },
    })

  const isClean = yield* Effect.gen(function* () {
    const fresh = yield* takeSnapshot(site, { untouched: true })
    if (wanted !== undefined && (yield* editsBetween(site, fresh, wanted)).length > 0) return false
    return yield* Effect.as(record(fresh, base, []), true)
  }).pipe(reading)
  if (isClean || wanted === undefined) return
  const carried = yield* overlay(site, wanted)
  const { tree: files } = yield* readFiles(site, base)
  yield* reading(Effect.flatMap(takeSnapshot(site), (snapshot) => record(snapshot, files, carried)))
})

const restoreIndex = Effect.fnUntraced(function* (site: Site, { root, mergeHead }: Worktree) {
  if (mergeHead) yield* git(site, ['update-ref', '--no-deref', 'MERGE_HEAD', mergeHead])
  if (!existsSync(stagedOf(root))) return false
  const input = yield* onDisk(() => readFile(stagedOf(root)))
  return yield* Effect.isSuccess(git(site, ['apply', '--cached', '--whitespace=nowarn'], { input }))
})

/** Checks a worktree out: for the first time, or to bring it back with its files as they were. */
export const open = Effect.fnUntraced(function* (files: WorktreeFiles) {
  const { worktree } = files
  const { root } = worktree
  const isNew = worktree.snapshots.start === undefined
  const final = isNew ? worktree.snapshots.final : yield* present(files)
  if (!isNew || worktree.building) yield* finishClosing(files.site, worktree)
  if (existsSync(root)) {
    return yield* new WeftError({
      message: `The worktree cannot be made while ${root} is in the way. Move that folder away.`,
    })
  }

  yield* updateWorktree(root, { phase: 'preparing', building: true, readyAt: undefined, snapshots: { final } })
  const place = yield* placeFor(originOf(files.site), worktree)
  const site = yield* checkOut(files.site, place)
  if (isNew) yield* fillNew(site, final)
  else if (final) yield* overlay(site, final)
  if (worktree.aside) yield* Effect.ignore(pinAside(site, worktree.task, worktree.aside))
  const restored = yield* restoreIndex(site, worktree)
  const { gitFolder } = site
  yield* updateWorktree(root, {
    branch: place.branch,
    gitFolder,
    building: undefined,
    outcome: undefined,
    snapshots: { final: undefined },
  })
  if (restored) yield* onDisk(() => rm(stagedOf(root)))
})
