import { existsSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { Effect } from 'effect'
import { WeftError } from '../../../common/errors.ts'
import { statOf } from '../disk.ts'
import { type Carry, planCheckout } from '../git/files.ts'
import { gitPath, isAncestor, resolveAll } from '../git/repository.ts'
import { type Checkout, git } from '../git/run.ts'
import { mergeFavouringOurs } from '../git/trees.ts'
import type { Site } from '../snapshots/store.ts'
import { type Move, updateTask } from '../tasks/rows.ts'
import { pointsAt } from '../tasks/work.ts'
import { listed } from '../wording.ts'
import { worktreeOf } from '../worktrees/rows.ts'

/** It may be another task's worktree, whose `.git` file is not to be trusted. */
const checkoutAt = Effect.fnUntraced(function* ({ env }: Site, root: string) {
  const checkout: Checkout = {
    root,
    env,
    gitFolder: (yield* worktreeOf({ worktree: { root, branch: '' } }))?.gitFolder,
  }
  return checkout
})

/** The checkout that has a branch, if any. It fails while that is in the middle of a rebase or merge. */
const checkoutOf = Effect.fnUntraced(function* (repository: Site, branch: string) {
  const { text } = yield* git(repository, ['worktree', 'list', '--porcelain', '-z'])
  const busy = (what: string, root: string): WeftError =>
    new WeftError({
      message: `A ${what} is under way on ${branch} in ${root}, so nothing was changed. Finish or abort it first.`,
    })
  for (const fields of text.split('\0\0').map((entry) => entry.split('\0'))) {
    const root = fields[0]?.replace('worktree ', '') ?? ''
    const hasBranch = fields.includes(`branch refs/heads/${branch}`)
    if (!(hasBranch || fields.includes('detached')) || !existsSync(join(root, '.git'))) continue
    const checkout = yield* checkoutAt(repository, root)
    const folder = join(yield* gitPath(checkout, 'HEAD'), '..')
    if (hasBranch && ['MERGE_HEAD', 'CHERRY_PICK_HEAD', 'REVERT_HEAD'].some((name) => existsSync(join(folder, name)))) {
      return yield* busy('merge', root)
    }
    if (hasBranch) return { ...checkout, gitFolder: folder }
    const rebased = ['rebase-merge', 'rebase-apply'].map((name) => join(folder, name, 'head-name')).find(existsSync)
    if (rebased && readFileSync(rebased, 'utf8').trim() === `refs/heads/${branch}`) return yield* busy('rebase', root)
  }
  return undefined
})

const conclude = (taskId: string, { outcome, to }: Move): ReturnType<typeof updateTask> =>
  updateTask(taskId, ({ measure }) => ({
    move: undefined,
    ...(!outcome && { intent: undefined }),
    outcome,
    measure: measure && { ...measure, key: outcome ? to : '', tip: to },
  }))

/** Gives up a move. Whatever of it is uncommitted in the checkout is taken out again. */
const takeBack = Effect.fnUntraced(function* (repository: Site, taskId: string, move: Move) {
  const { checkout: root } = move
  if (root && existsSync(root)) {
    const checkout = yield* checkoutAt(repository, root)
    const point = yield* pointsAt(checkout, [move.from, move.to, 'HEAD'])
    const head = point(2).tree
    const { tree } = yield* mergeFavouringOurs(repository, { base: point(0).tree, ours: head, theirs: point(1).tree })
    // Git replaces a file by removing it and writing it anew, so a kill can leave it missing or empty.
    const wasCutShort = (path: string): boolean => !statOf(join(root, path))?.size
    yield* (yield* planCheckout(checkout, { from: tree, to: head, overwrites: wasCutShort })).write
  }
  return yield* updateTask(taskId, { move: undefined })
}, Effect.scoped)

/** Gives the step that brings a checkout from one tree to another, or fails if uncommitted work is in the way. */
const planAround = Effect.fnUntraced(function* (checkout: Checkout, trees: Carry) {
  const inTheWay = (what: string, remedy = 'Commit it or put it aside'): WeftError =>
    new WeftError({
      message: `Uncommitted work in ${checkout.root} is in the way, so nothing was changed: ${what}. ${remedy}, and try again.`,
    })
  const plan = yield* Effect.mapError(planCheckout(checkout, trees), ({ message }) => inTheWay(message))
  if (plan.conflicts.length > 0) return yield* inTheWay(listed(plan.conflicts))
  yield* Effect.mapError(plan.rehearse, (error) => {
    if (error.message.includes('index.lock')) return error
    const hidden = /Entry '(.+)' not uptodate/.exec(error.message)?.[1]
    return hidden
      ? inTheWay(hidden, 'Git hides your changes to a file marked skip-worktree or assume-unchanged: clear that mark')
      : inTheWay(/'(.+)'/.exec(error.message)?.[1] ?? error.message)
  })
  return plan.write
})

/**
 * Moves a branch, only if it is still at `from`, and brings the checkout that has it up to date around the user's
 * uncommitted work. Gives that checkout's folder, if any, or `moved` when the branch is no longer at `from`.
 *
 * The branch goes last, as in git's own fast-forward. If it went first, a kill would leave the checkout behind it, and
 * the user's next commit there would revert the move.
 */
export const moveTarget = Effect.fnUntraced(
  function* (repository: Site, taskId: string, wanted: Omit<Move, 'checkout'>, reason: string) {
    const { target, from, to } = wanted
    const ref = `refs/heads/${target}`
    const point = yield* pointsAt(repository, [from, to, ref])
    const moved = { moved: true, checkout: undefined }
    if (point(2).commit !== from) return moved

    return yield* Effect.gen(function* () {
      const checkout = yield* checkoutOf(repository, target)
      const write = checkout ? yield* planAround(checkout, { from: point(0).tree, to: point(1).tree }) : Effect.void
      const move: Move = { ...wanted, checkout: checkout?.root }
      yield* updateTask(taskId, { move })
      yield* Effect.andThen(write, git(repository, ['update-ref', '-m', reason, ref, to, from ?? ''])).pipe(
        Effect.tapError(() => Effect.ignore(takeBack(repository, taskId, move))),
      )
      yield* conclude(taskId, move)
      return { moved: false, checkout: checkout?.root }
    }).pipe(
      Effect.catch((error) =>
        Effect.flatMap(resolveAll(repository, [ref]), ([now]) =>
          now === from || now === to ? error : Effect.succeed(moved),
        ),
      ),
    )
  },
  Effect.scoped,
  Effect.uninterruptible,
)

/** Settles a move whose process was killed. The branch tells whether it happened. */
export const finishMove = Effect.fnUntraced(function* (repository: Site, taskId: string, move: Move, isDone: boolean) {
  const { target, from, to } = move
  const ref = `refs/heads/${target}`
  // An undo that moves the branch back finds `to` on it either way.
  const wasBack = from !== undefined && (yield* isAncestor(repository, to, from))
  const happened = wasBack ? !(yield* isAncestor(repository, from, ref)) : yield* isAncestor(repository, to, ref)
  return yield* isDone || happened ? conclude(taskId, move) : takeBack(repository, taskId, move)
}, Effect.uninterruptible)
