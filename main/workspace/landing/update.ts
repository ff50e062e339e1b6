import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { Effect } from 'effect'
import { WeftError } from '../../../common/errors.ts'
import { isMisspelt } from '../disk.ts'
import { refreshIndex } from '../git/files.ts'
import { currentBranch, isAncestor, resolveAll, uncommitted } from '../git/repository.ts'
import { fieldsOf, git, literal } from '../git/run.ts'
import { indexAt, mergeTrees, treeEdits, withSomeOf } from '../git/trees.ts'
import { Sites } from '../sites.ts'
import { filesInWorktree, isOnDisk, requireIdle, type WorktreeFiles, worktreeFilesOf } from '../tasks/files.ts'
import type { TaskRecord } from '../tasks/rows.ts'
import { ownWork, type Point, readWork, unresolvedIn, type Work } from '../tasks/work.ts'
import { listed, refuse } from '../wording.ts'
import { freeBranch } from '../worktrees/branch-name.ts'
import { isLockFile } from '../worktrees/proposal.ts'
import { getWorktree, updateWorktree, type Worktree } from '../worktrees/rows.ts'
import { runSetUp } from '../worktrees/set-up.ts'
import { createCommit, hooksOf } from './hooks.ts'
import { requireSubmodulesWhole, updateSubmodules } from './submodules.ts'
import { overwriting, putBack, switchFiles } from './switch.ts'

const UNDER_WAY = {
  'rebase-merge': 'rebase',
  'rebase-apply': 'rebase',
  CHERRY_PICK_HEAD: 'cherry-pick',
  REVERT_HEAD: 'revert',
}

export const dependsOnUser = (paths: readonly string[]): WeftError =>
  new WeftError({
    message: `The task builds on uncommitted work of yours in ${listed(paths)}, which is never landed for you. Commit that work and land again, or use Keep.`,
  })

/** Fails when a commit could not hold all of the work. */
const requireCommittable = Effect.fnUntraced(function* (files: WorktreeFiles, work: Work) {
  const misspelt = work.disk.skipped.filter(isMisspelt)
  if (misspelt.length > 0)
    return yield* refuse(`The name of ${listed(misspelt)} is not UTF-8. Rename it, or commit it from a terminal.`)
  yield* requireSubmodulesWhole(files, work)
})

/** Weft commits on the task's own branch only. If the worktree has left it, that branch comes to where the worktree is. */
const returnToOwnBranch = Effect.fnUntraced(function* ({ site, worktree }: WorktreeFiles, { head }: Work) {
  if ((yield* currentBranch(site)) === worktree.branch) return worktree.branch
  const [tip] = yield* resolveAll(site, [`refs/heads/${worktree.branch}`])
  const isBehind = !tip || !head.commit || (yield* isAncestor(site, tip, head.commit))
  const branch = isBehind ? worktree.branch : yield* freeBranch(site, worktree.branch)
  if (head.commit) yield* git(site, ['update-ref', `refs/heads/${branch}`, head.commit])
  yield* git(site, ['symbolic-ref', 'HEAD', `refs/heads/${branch}`])
  yield* updateWorktree(site.root, { branch })
  return branch
})

/** Of the files in which the task's work and the user's overlap, those where the user's is still not on the target. */
const dependencies = Effect.fnUntraced(function* (
  { repository, base, start, files, tip }: Work,
  entangled: readonly string[],
) {
  if (entangled.length === 0) return []
  const { conflicts } = yield* mergeTrees(repository, { base: start, ours: files, theirs: tip.tree })
  const committed = new Set((yield* treeEdits(repository, base.tree, tip.tree)).map(({ path }) => path))
  const waiting = new Set((yield* uncommitted(repository)).map(({ path }) => path))
  return entangled.filter((path) => conflicts.includes(path) && (!committed.has(path) || waiting.has(path)))
})

/** Takes all that is not the task's out of its worktree, and commits the rest on its branch. */
const commitWork = Effect.fnUntraced(function* (files: WorktreeFiles, work: Work, wanted: string) {
  const { site } = files
  const { repository, head, mergeHead, tracked, disk } = work
  yield* requireCommittable(files, work)
  const own = yield* ownWork(work)
  const needed = yield* dependencies(work, own.entangled)
  if (needed.length > 0) return yield* dependsOnUser(needed)
  const branch = yield* returnToOwnBranch(files, work)

  const { start } = yield* getWorktree(site.root)
  const aside = tracked === disk.tree ? null : { before: tracked, after: disk.tree }
  const byproducts = (yield* treeEdits(repository, tracked, work.files)).map(({ path }) => path)
  const patch = { start: start && { ...start, subtracted: true }, aside }
  yield* overwriting(files, byproducts, { from: tracked, to: own.tree, staged: true, patch })

  const hooks = yield* hooksOf(files)
  const index = indexAt(site, join(site.gitFolder ?? '', 'index'))
  const message = yield* hooks.beforeCommit(wanted, index.file)
  const tree = hooks.aroundCommit ? yield* index.tree : own.tree
  let { commit } = head
  if (tree !== head.tree || mergeHead) {
    const text = mergeHead ? `Merge ${work.target} into ${branch}` : message
    commit = yield* createCommit(repository, { tree, parents: [head.commit, mergeHead], message: text })
    yield* git(site, ['update-ref', '-m', 'commit: by Weft', `refs/heads/${branch}`, commit, head.commit ?? ''])
    if (mergeHead) yield* git(site, ['merge', '--quit'])
    yield* Effect.ignore(hooks.run('post-commit'))
  }
  yield* updateWorktree(site.root, { conflict: undefined })
  if (hooks.aroundCommit) yield* putBack(files, tree)

  // What could not be subtracted is on the target by now, so it must count as common to both sides of the merge.
  const base = yield* withSomeOf(repository, work.base.tree, work.start, ({ path }) => own.entangled.includes(path))
  return {
    branch,
    commit,
    tree,
    base,
    message,
    withUsersWork: own.tree === work.files ? undefined : { without: own.tree, with: work.files },
  }
}, Effect.scoped)

export interface Updated {
  readonly target: string
  readonly tip: Point
  /** The task's branch. Without conflicts its tree is the target's with the task's work. */
  readonly head: Point
  readonly conflicts: readonly string[]
  /** The message as the hooks left it, and whether `head` is the task's only commit and has it. */
  readonly message: string
  readonly isSingle: boolean
  /** The task's files before and after the user's uncommitted work was taken out, if that happened now. */
  readonly withUsersWork?: Record<'with' | 'without', string>
}

/** Merges the target into the task's commit. A conflict leaves git in the merge, with markers in the files. */
const mergeTarget = Effect.fnUntraced(function* (
  files: WorktreeFiles,
  { repository, base: fork }: Work,
  { branch, commit, tree, base }: Effect.Success<ReturnType<typeof commitWork>>,
  tip: Required<Point> & { readonly name: string },
) {
  const {
    tree: merged,
    conflicts,
    stages,
    labels,
  } = yield* mergeTrees(repository, { base, ours: tree, theirs: tip.tree })
  const change = { from: tree, to: merged, staged: true, patch: {} }
  if (conflicts.length > 0) {
    yield* switchFiles(files, {
      ...change,
      merge: { commit: tip.commit, stages },
      markers: { paths: conflicts, labels, with: tip.name },
    })
    return { head: { commit, tree: merged }, conflicts }
  }
  const message = `Merge ${tip.name} into ${branch}`
  const isFastForward = commit === fork.commit && merged === tip.tree
  const head = isFastForward
    ? tip.commit
    : yield* createCommit(repository, { tree: merged, parents: [commit, tip.commit], message })
  yield* switchFiles(files, { ...change, head })
  return { head: { commit: head, tree: merged }, conflicts }
})

/** Commits a task's work, and merges its target into it. */
const update = Effect.fnUntraced(function* (taskId: string, wanted: string) {
  const files = yield* worktreeFilesOf(taskId)
  yield* requireIdle(files.task)
  const { root, gitFolder = '' } = files.worktree
  for (const [name, what] of Object.entries(UNDER_WAY)) {
    if (existsSync(join(gitFolder, name)))
      return yield* refuse(`A ${what} is under way in ${root}. Finish or abort it first.`)
  }
  const work = yield* readWork(files)
  const { repository, target, tip } = work
  if (target === undefined) {
    return yield* refuse(
      'The task has no branch to land on: it began on a detached head or outside your branch, or its target is gone. Check out a branch that holds the commit it began at, or name one: weft land --target BRANCH.',
    )
  }
  const unresolved = unresolvedIn(files.worktree, work)
  if (unresolved.length > 0)
    return { target, tip, head: work.head, conflicts: unresolved, message: wanted, isSingle: false }

  const committed = yield* commitWork(files, work, wanted)
  const { commit, tree, message, withUsersWork } = committed
  const hasTarget = work.base.commit === tip.commit && committed.base === tip.tree
  const { head, conflicts } =
    hasTarget || !tip.commit
      ? { head: { commit, tree }, conflicts: [] }
      : yield* mergeTarget(files, work, committed, { commit: tip.commit, tree: tip.tree, name: target })
  yield* updateSubmodules(files)

  // The check would otherwise run on the packages of before. After a conflict, the merge has only now been committed.
  const arrived =
    conflicts.length > 0 ? [] : yield* treeEdits(repository, work.mergeHead ? work.head.tree : tree, head.tree)
  if (arrived.some(({ path }) => isLockFile(path)) && (yield* runSetUp(yield* worktreeFilesOf(taskId)))) {
    yield* putBack(files, head.tree)
  }
  return {
    target,
    tip,
    head,
    conflicts,
    message,
    withUsersWork,
    isSingle: work.head.commit === tip.commit && head.commit === commit,
  }
})

/** The same under the worktree's lock, which keeps a turn from starting meanwhile. */
export const updateFromTarget = Effect.fnUntraced(function* ({ root, task }: Worktree, message: string) {
  const updated: Updated = yield* (yield* Sites).exclusive(root)(update(task, message))
  return updated
})

/** Git reads a file again and again while it is no older than the index, as many are in a fresh worktree. This ends that. */
export const refreshWorktree = Effect.fnUntraced(function* (task: TaskRecord) {
  const { site, worktree } = yield* filesInWorktree(task)
  if (isOnDisk(worktree)) yield* (yield* Sites).exclusive(site.root)(refreshIndex(site))
})

/** Takes back what a check changed in tracked files, so that the agent finds them as the check did. */
export const restoreAfterCheck = Effect.fnUntraced(function* ({ root, task: id }: Worktree) {
  yield* Effect.gen(function* () {
    const files = yield* worktreeFilesOf(id)
    const work = yield* readWork(files)
    if (work.tracked !== work.files) yield* putBack(files, work.files)
  }).pipe((yield* Sites).exclusive(root))
})

const COMMITS_TOLD = 10

/** The commits that the target has made to some files, and that the task's branch lacks. */
export const targetCommits = Effect.fnUntraced(function* (task: TaskRecord, paths: readonly string[]) {
  const { site, worktree } = yield* filesInWorktree(task)
  const range = `HEAD..refs/heads/${worktree.target}`
  const args = ['log', '-z', '--no-show-signature', `--max-count=${COMMITS_TOLD}`, '--format=%H%n%B', range, '--']
  return fieldsOf(yield* git(site, [...args, ...paths.slice(0, 100).map(literal)])).map((entry) => {
    const end = entry.indexOf('\n')
    return { commit: entry.slice(0, end), message: entry.slice(end).trim() }
  })
})
