import { Effect } from 'effect'
import { WeftError } from '../../../common/errors.ts'
import { isMisspelt } from '../disk.ts'
import { commitOf, gitPath, resolveAll } from '../git/repository.ts'
import { fieldsOf, git, linesOf } from '../git/run.ts'
import { describeTreeEdits, mergeFavouringOurs, mergeTrees, treeEdits } from '../git/trees.ts'
import { Sites } from '../sites.ts'
import type { Site } from '../snapshots/store.ts'
import {
  filesInWorktree,
  isOnDisk,
  originOf,
  requireIdle,
  type WorktreeFiles,
  worktreeFilesOf,
} from '../tasks/files.ts'
import { AT_REST, totalsOf } from '../tasks/measure.ts'
import { type Landed, type Move, taskOf, type TaskRecord, updateTask } from '../tasks/rows.ts'
import { pointAt, pointsAt, readWork } from '../tasks/work.ts'
import { listed, noteOn, refuse } from '../wording.ts'
import { leftoversOf } from '../worktrees/leftovers.ts'
import { updateWorktree, type Worktree } from '../worktrees/rows.ts'
import { Worktrees } from '../worktrees/worktrees.ts'
import { createCommit } from './hooks.ts'
import { leaveOut } from './keep.ts'
import { finishMove, moveTarget } from './move.ts'
import { switchFiles } from './switch.ts'
import { dependsOnUser, type Updated } from './update.ts'

/** Waits for the repository's one queue, which all of its checkouts and all Weft processes share. */
export const queueFor = Effect.fnUntraced(function* (task: TaskRecord) {
  const { site } = yield* filesInWorktree(task)
  return (yield* Sites).exclusive(`land ${yield* gitPath(originOf(site), 'objects')}`, Infinity)
})

/** Makes another branch the task's target. The task's work stays what it was: what it added to the commit it began at. */
export const retarget = Effect.fnUntraced(function* (task: TaskRecord, target: string) {
  const { site, worktree } = yield* filesInWorktree(task)
  if (target === worktree.branch || !(yield* commitOf(originOf(site), `refs/heads/${target}`))) {
    return yield* new WeftError({ message: `${site.origin} has no branch “${target}” to land on.` })
  }
  yield* updateWorktree(site.root, { target })
})

/** The message of the task's commit, if it has made just one, and that has all of its work. */
export const ownCommitMessage = Effect.fnUntraced(
  function* (task: TaskRecord) {
    const { site, worktree } = yield* filesInWorktree(task)
    if (!task.measure?.base) return undefined
    const { base, version, paths } = task.measure
    const branch = `refs/heads/${worktree.branch}`
    const log = ['log', '-z', '--no-show-signature', '--no-merges', '--max-count=2', '--format=%B']
    const [message, another] = fieldsOf(yield* git(originOf(site), [...log, `${base}..${branch}`, '--']))
    if (!message || another !== undefined) return undefined
    const uncommitted = new Set((yield* treeEdits(originOf(site), branch, version)).map(({ path }) => path))
    return paths.some((path) => uncommitted.has(path)) ? undefined : message.trim()
  },
  Effect.orElseSucceed(() => undefined),
)

/**
 * After a failed check: if `check` passes once the user's uncommitted work is back in the worktree, the task needs that
 * work, and this fails and names it.
 */
export const requireIndependent = Effect.fnUntraced(function* <R>(
  { root, task: id }: Worktree,
  { head, withUsersWork }: Updated,
  check: Effect.Effect<boolean, WeftError, R>,
) {
  if (!withUsersWork) return
  const files = yield* worktreeFilesOf(id)
  const repository = originOf(files.site)
  const whole = yield* mergeTrees(repository, {
    base: withUsersWork.without,
    ours: head.tree,
    theirs: withUsersWork.with,
  })
  if (whole.tree === head.tree || whole.conflicts.length > 0) return

  const locked = (yield* Sites).exclusive(root)
  const { start: before } = files.worktree
  const start = before && { ...before, subtracted: false }
  yield* locked(switchFiles(files, { from: head.tree, to: whole.tree, patch: { start } }))
  if (yield* check)
    return yield* dependsOnUser((yield* treeEdits(repository, head.tree, whole.tree)).map(({ path }) => path))
  yield* locked(switchFiles(files, { from: whole.tree, to: head.tree, patch: { start: before } }))
})

const requireOwnCommits = Effect.fnUntraced(function* ({ site, worktree }: WorktreeFiles, { head, tip }: Updated) {
  const range = tip.commit ? `${tip.commit}..${head.commit}` : `${head.commit}`
  const touched = new Set(
    fieldsOf(yield* git(site, ['log', '-z', '--format=', '--name-only', '--no-renames', '--no-merges', range, '--'])),
  )
  const foreign = [...worktree.carried, ...worktree.copied].filter((path) => touched.has(path))
  if (foreign.length > 0) {
    return yield* new WeftError({
      message: `The task's commits may hold your own uncommitted work in ${listed(foreign)}. Land it as one commit, which leaves that out.`,
    })
  }
})

/** Moves the target to the updated work. Gives nothing when the target or the task's branch has moved since the update. */
export const landUpdated = Effect.fnUntraced(function* (
  { root, task: id }: Worktree,
  updated: Updated,
  keepCommits: boolean,
) {
  return yield* Effect.gen(function* () {
    const files = yield* worktreeFilesOf(id)
    const { target, tip, head, message } = updated
    const repository = originOf(files.site)
    yield* requireIdle(files.task)
    if ((yield* resolveAll(files.site, ['HEAD']))[0] !== head.commit) return undefined
    if (keepCommits) yield* requireOwnCommits(files, updated)
    // The target is the first parent, so that its own line of commits holds checked states only.
    const parents = [tip.commit, keepCommits ? head.commit : undefined]
    const commit =
      (updated.isSingle && head.commit) || (yield* createCommit(repository, { tree: head.tree, parents, message }))

    const edits = yield* treeEdits(repository, tip.tree, head.tree)
    const totals = totalsOf(yield* describeTreeEdits(repository, { from: tip.tree, to: head.tree, edits }))
    yield* updateTask(id, {
      measure: { ...AT_REST, ...totals, key: '', version: head.tree, base: tip.commit, tip: tip.commit },
    })
    const outcome: Landed = {
      kind: 'landed',
      commit,
      previous: tip.commit,
      at: Date.now(),
      byWeft: true,
      version: head.tree,
    }
    const { moved, checkout } = yield* moveTarget(
      repository,
      id,
      { target, from: tip.commit, to: commit, outcome },
      'weft: land',
    )
    return moved ? undefined : { commit, elsewhere: checkout === repository.root ? undefined : checkout }
  }).pipe((yield* Sites).exclusive(root))
})

/** The landed commit takes the place of the task's own, so that later work starts from it. Gives notes for the user. */
const retireBranch = Effect.fnUntraced(function* (id: string) {
  const files = yield* worktreeFilesOf(id)
  const { task, site, worktree } = files
  if (task.outcome?.kind !== 'landed' || !isOnDisk(worktree)) return []
  const { commit, byWeft, version } = task.outcome
  const work = yield* readWork(files)
  if (work.files !== version && work.files !== work.start) return undefined
  if (byWeft && work.head.tree === version) {
    yield* git(site, ['update-ref', `refs/heads/${worktree.branch}`, commit, work.head.commit ?? ''])
  }
  const skipped = work.disk.skipped.filter((path) => !isMisspelt(path) && !worktree.copied.includes(path))
  return [
    ...noteOn(
      skipped,
      (names) =>
        `New files that may hold secrets, very large ones and nested repositories have not landed: find ${names} in ${leftoversOf(site.root)}.`,
    ),
    ...(yield* leaveOut(files, work)),
  ]
})

/** Removes a landed task's worktree, unless it has new work. Gives notes for the user. */
export const cleanUp = Effect.fnUntraced(function* (worktree: Worktree) {
  const notes = yield* (yield* Sites).exclusive(worktree.root)(retireBranch(worktree.task))
  if (!notes) return ['The worktree stays, since it has newer work.']
  // A note may name files that the removal spares, and those must be in place when it is read.
  return [...notes, ...(yield* (yield* Worktrees).close(worktree, undefined, notes.length === 0))]
})

/**
 * An undo that was killed leaves its change staged, and the user may have committed that since. The worktree then gets the
 * work back on top of that commit. Gives whether that was so.
 */
const followCommittedUndo = Effect.fnUntraced(function* (worktree: Worktree, repository: Site, move: Move) {
  const point = yield* pointsAt(repository, [move.from, move.to, `refs/heads/${move.target}`])
  const [from, to, tip] = [point(0), point(1), point(2)]
  if (move.outcome || tip.commit === to.commit) return false
  const undone = yield* mergeTrees(repository, { base: from.tree, ours: tip.tree, theirs: to.tree })
  if (undone.tree !== tip.tree || undone.conflicts.length > 0) return false
  yield* (yield* Worktrees).ready(worktree)
  const files = yield* worktreeFilesOf(worktree.task)
  const { files: present } = yield* readWork(files)
  const { tree } = yield* mergeFavouringOurs(repository, { base: to.tree, ours: present, theirs: tip.tree })
  const change = { from: present, to: tree, head: tip.commit, staged: true, patch: {} }
  yield* (yield* Sites).exclusive(worktree.root)(switchFiles(files, change))
  return true
})

/** Settles the move of a Land or undo whose process was killed. */
export const finishLanding = Effect.fnUntraced(function* (worktree: Worktree) {
  const { task, site } = yield* worktreeFilesOf(worktree.task)
  if (!task.move) return task
  const isDone = yield* followCommittedUndo(worktree, originOf(site), task.move)
  return yield* Effect.flatMap(taskOf(task.id), (now) =>
    now.move ? finishMove(originOf(site), task.id, now.move, isDone) : Effect.succeed(now),
  ).pipe((yield* Sites).exclusive(worktree.root))
})

const MOVED = 'The target moved meanwhile, so nothing was changed. Try again.'

/** Adds a commit that takes the work out of the target, once `check` has passed on that. The worktree gets the work back. */
const revertLanding = Effect.fnUntraced(function* <R>(
  worktree: Worktree,
  target: string,
  { commit, previous }: Landed,
  check: Effect.Effect<void, WeftError, R>,
) {
  yield* (yield* Worktrees).ready(worktree)
  const files = yield* worktreeFilesOf(worktree.task)
  const locked = (yield* Sites).exclusive(worktree.root)
  const { repository, tip, files: present } = yield* readWork(files)
  const [landed, before] = [yield* pointAt(repository, commit), yield* pointAt(repository, previous)]
  const { tree, conflicts } = yield* mergeTrees(repository, { base: landed.tree, ours: tip.tree, theirs: before.tree })
  if (conflicts.length > 0)
    return yield* refuse(`Later commits on ${target} build on this work in ${listed(conflicts)}. Undo those first.`)
  const subject = linesOf(yield* git(repository, ['log', '-1', '--no-show-signature', '--format=%s', commit])).join('')
  const message = `Revert "${subject}"\n\nThis reverts commit ${commit}.`
  const reverted = yield* createCommit(repository, { tree, parents: [tip.commit], message })

  const step = (
    from: string,
    to: string,
    head?: string,
  ): Effect.Effect<void, WeftError, Effect.Services<ReturnType<typeof switchFiles>>> =>
    locked(switchFiles(files, { from, to, head, staged: true, patch: {} }))
  yield* step(present, tree, reverted)
  const exit = yield* Effect.exit(Effect.interruptible(check))
  yield* step(tree, tip.tree)
  yield* Effect.gen(function* () {
    yield* exit
    const { moved } = yield* locked(
      moveTarget(repository, worktree.task, { target, from: tip.commit, to: reverted }, 'weft: undo'),
    )
    if (moved) yield* refuse(MOVED)
  }).pipe(Effect.tapCause(() => step(tip.tree, tip.tree, tip.commit)))
  return [`${target} had moved on or been pushed, so a new commit takes the work out: ${reverted.slice(0, 7)}.`]
}, Effect.uninterruptible)

/** Takes a landed task's commit off the target, or reverts it once the target has moved on or been pushed. Gives notes. */
export const undoLanding = Effect.fnUntraced(function* <R>(id: string, check: Effect.Effect<void, WeftError, R>) {
  const { task, site, worktree } = yield* worktreeFilesOf(id)
  const { outcome } = task
  const { target } = worktree
  if (outcome?.kind !== 'landed' || !outcome.byWeft || !outcome.previous || !target) {
    return yield* refuse('Only work that Weft has landed on an earlier commit can be undone.')
  }
  yield* requireIdle(task)
  const repository = originOf(site)
  const [tip] = yield* resolveAll(repository, [`refs/heads/${target}`])
  const remotes = linesOf(
    yield* git(repository, ['for-each-ref', '--count=1', '--contains', outcome.commit, 'refs/remotes']),
  )
  if (tip !== outcome.commit || remotes.length > 0) return yield* revertLanding(worktree, target, outcome, check)

  // The task's branch holds the commit before the target lets go of it.
  if (!isOnDisk(worktree)) {
    yield* Effect.ignore(git(repository, ['update-ref', `refs/heads/${worktree.branch}`, tip, '']))
  }
  const move = moveTarget(repository, id, { target, from: tip, to: outcome.previous }, 'weft: undo')
  return (yield* (yield* Sites).exclusive(worktree.root)(move)).moved ? yield* refuse(MOVED) : []
})
