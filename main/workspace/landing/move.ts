import { existsSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { Effect } from 'effect'
import { WeftError } from '../../../common/errors.ts'
import { statOf } from '../disk.ts'
import { planCheckout } from '../git/files.ts'
import { currentBranch, gitPath, isAncestor, resolveAll } from '../git/repository.ts'
import { type Checkout, git } from '../git/run.ts'
import type { Site } from '../snapshots/store.ts'
import { type Move, updateTask } from '../tasks/rows.ts'
import { pointAt } from '../tasks/work.ts'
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
    if (hasBranch) return checkout
    const rebased = ['rebase-merge', 'rebase-apply'].map((name) => join(folder, name, 'head-name')).find(existsSync)
    if (rebased && readFileSync(rebased, 'utf8').trim() === `refs/heads/${branch}`) return yield* busy('rebase', root)
  }
  return undefined
})

const treesOf = Effect.fnUntraced(function* (repository: Site, { from, to }: Move) {
  return { from: (yield* pointAt(repository, from)).tree, to: (yield* pointAt(repository, to)).tree }
})

/** Git replaces a file by removing it and writing it anew, so a kill can leave it missing or empty. */
const wasCutShort =
  (root: string) =>
  (path: string): boolean =>
    !statOf(join(root, path))?.size

const conclude = (taskId: string, { outcome, to }: Move): ReturnType<typeof updateTask> =>
  updateTask(taskId, ({ measure }) => ({
    move: undefined,
    ...(!outcome && { intent: undefined }),
    outcome,
    measure: measure && { ...measure, key: outcome ? to : '', tip: to },
  }))

/**
 * Moves a branch, only if it is still at `from`, and brings the checkout that has it up to date around the user's
 * uncommitted work. Gives that checkout's folder, if any, or `moved` when the branch is no longer at `from`.
 */
export const moveTarget = Effect.fnUntraced(
  function* (repository: Site, taskId: string, wanted: Omit<Move, 'checkout'>, reason: string) {
    const { target, from, to } = wanted
    const ref = `refs/heads/${target}`
    const hasMoved = Effect.map(resolveAll(repository, [ref]), ([now]) => now !== from)
    if (yield* hasMoved) return { moved: true }

    const checkout = yield* checkoutOf(repository, target)
    const trees = yield* treesOf(repository, wanted)
    const inTheWay = (what: string): WeftError =>
      new WeftError({
        message: `Uncommitted work in ${checkout?.root} is in the way, so nothing was changed: ${what}. Commit it or put it aside, and try again.`,
      })
    const plan = checkout && (yield* Effect.mapError(planCheckout(checkout, trees), ({ message }) => inTheWay(message)))
    if (plan && plan.conflicts.length > 0)
      return (yield* hasMoved) ? { moved: true } : yield* inTheWay(listed(plan.conflicts))
    if (plan)
      yield* Effect.mapError(plan.rehearse, (error) =>
        error.message.includes('index.lock') ? error : inTheWay(/'(.+)'/.exec(error.message)?.[1] ?? error.message),
      )

    const move: Move = { ...wanted, checkout: checkout?.root }
    const forget = updateTask(taskId, { move: undefined })
    yield* updateTask(taskId, { move })
    const result = yield* Effect.result(git(repository, ['update-ref', '-m', reason, ref, to, from ?? '']))
    if (result._tag === 'Failure')
      return (yield* Effect.andThen(forget, hasMoved)) ? { moved: true } : yield* result.failure

    if (checkout && plan) {
      const takeBack = Effect.gen(function* () {
        yield* git(repository, ['update-ref', ...(from ? [ref, from, to] : ['-d', ref, to])])
        yield* forget
        const back = yield* planCheckout(checkout, {
          from: trees.to,
          to: trees.from,
          overwrites: wasCutShort(checkout.root),
        })
        yield* back.write
      })
      yield* Effect.tapError(plan.write, () => Effect.ignore(takeBack))
    }
    yield* conclude(taskId, move)
    return { moved: false, checkout: checkout?.root }
  },
  Effect.scoped,
  Effect.uninterruptible,
)

/** Settles a move whose process was killed. The branch tells whether it happened; if so, its checkout follows. */
export const finishMove = Effect.fnUntraced(
  function* (repository: Site, taskId: string, move: Move) {
    const [tip] = yield* resolveAll(repository, [`refs/heads/${move.target}`])
    // An undo moves the branch back, so that `to` is an ancestor either way.
    const wasUndone =
      !move.outcome &&
      tip !== undefined &&
      move.from !== undefined &&
      (yield* isAncestor(repository, move.to, move.from))
    const happened =
      tip !== undefined &&
      (wasUndone ? !(yield* isAncestor(repository, move.from ?? '', tip)) : yield* isAncestor(repository, move.to, tip))
    if (!happened) return yield* updateTask(taskId, { move: undefined })

    const checkout =
      move.checkout && existsSync(move.checkout) ? yield* checkoutAt(repository, move.checkout) : undefined
    if (checkout && tip === move.to && (yield* currentBranch(checkout)) === move.target) {
      const trees = yield* treesOf(repository, move)
      yield* (yield* planCheckout(checkout, { ...trees, overwrites: wasCutShort(checkout.root) })).write
    }
    return yield* conclude(taskId, move)
  },
  Effect.scoped,
  Effect.uninterruptible,
)
