import { existsSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { Effect } from 'effect'
import type { WeftError } from '../../../common/errors.ts'
import { parentsOf, statOf } from '../disk.ts'
import { type FilesOnDisk, readFiles } from '../git/files.ts'
import { currentBranch, emptyTree, isAncestor, resolveAll } from '../git/repository.ts'
import { type Checkout, git, linesOf } from '../git/run.ts'
import { mergeFavouringOurs, treeEdits, withSomeOf } from '../git/trees.ts'
import { treeOfSnapshot } from '../snapshots/convert.ts'
import type { Site } from '../snapshots/store.ts'
import { type Start, updateWorktree, type Worktree } from '../worktrees/rows.ts'
import { afterKilledErrand } from './aside.ts'
import { isOnDisk, originOf, present, type WorktreeFiles } from './files.ts'

/** A commit and its tree. Where a branch has no commit yet, the tree is empty. */
export interface Point {
  readonly commit?: string
  readonly tree: string
}

/** How a task's worktree stands to its target, as git tells it now. */
export interface Work {
  /** The user's checkout. Merges run there, where the attributes and merge drivers are the user's. */
  readonly repository: Site
  readonly target?: string
  readonly tip: Point
  readonly head: Point
  readonly mergeHead?: string
  /** Where the task's commits part from the target's. */
  readonly base: Point
  /** The base with the user's uncommitted work that the task started from. The task's work leads from this to `files`. */
  readonly start: string
  readonly files: string
  /** The files on disk, which may also hold what a set-up or check wrote; and those without such new files. */
  readonly disk: FilesOnDisk
  readonly tracked: string
}

/** Git knows this tree without its being stored. */
const EMPTY_SHA1_TREE = '4b825dc642cb6eb9a060e54bf8d69288fbee4904'

/** Looks up commits, and whether trees still exist, with one call of git. `point` gives a commit by its place in the list. */
const lookUp = Effect.fnUntraced(function* (
  site: Checkout,
  commits: readonly (string | undefined)[],
  trees: typeof commits = [],
) {
  const names = commits.flatMap((name = '') => [`${name}^{commit}`, `${name}^{tree}`])
  const ids = yield* resolveAll(site, [...names, ...trees.map((tree = '') => `${tree}^{tree}`)])
  const empty = ids.find(Boolean)?.length === EMPTY_SHA1_TREE.length ? EMPTY_SHA1_TREE : yield* emptyTree(site)
  return {
    point: (index: number): Point => ({ commit: ids[2 * index], tree: ids[2 * index + 1] ?? empty }),
    existing: ids.slice(names.length),
  }
})

export const pointsAt = (
  checkout: Checkout,
  names: readonly (string | undefined)[],
): Effect.Effect<(index: number) => Point, WeftError> => Effect.map(lookUp(checkout, names), ({ point }) => point)

export const pointAt = (site: Site, name: string | undefined): Effect.Effect<Point, WeftError> =>
  Effect.map(pointsAt(site, [name]), (point) => point(0))

/** A task whose target is unknown or gone is for the user's present branch, if that holds the commit that it began at. */
const likelyTarget = Effect.fnUntraced(function* (repository: Site, { target, base, branch }: Worktree) {
  const current = yield* currentBranch(repository)
  if (current === undefined || current === branch) return undefined
  return current === target || !base || (yield* isAncestor(repository, base, 'HEAD')) ? current : undefined
})

/**
 * The merge base with the target. Commits that were once on the target, `known`, do not become the task's when an amend,
 * rebase or reset takes them off.
 */
const baseOf = Effect.fnUntraced(function* (
  repository: Site,
  { head, mergeHead, tip }: Partial<Record<'head' | 'mergeHead' | 'tip', string>>,
  known: readonly (string | undefined)[],
) {
  const commits = (mergeHead && tip ? [tip, head, mergeHead] : [head, tip, ...known]).filter(
    (commit) => commit !== undefined,
  )
  if (head === undefined || commits.length < 2) return undefined
  if (new Set(commits).size === 1) return head
  const bases = linesOf(
    yield* git(repository, ['merge-base', '--all', ...commits], { accept: (status) => status === 1 }),
  )
  return (
    bases.find((commit) => commit === tip || !known.includes(commit)) ??
    known.findLast((commit) => commit && bases.includes(commit))
  )
})

/**
 * A fork, and a worktree of an earlier version of Weft, know their start as a snapshot only. So does any task once
 * `git gc` has removed its tree, to which no ref points. `trees` are the recorded ones, as far as they exist.
 */
const startOf = Effect.fnUntraced(function* (
  repository: Site,
  worktree: Worktree,
  began: Point,
  trees: readonly (string | undefined)[],
) {
  const [base = began.tree, recorded] = trees
  if (worktree.start && !trees.includes(undefined)) return worktree.start
  const { start: snapshot } = worktree.snapshots
  const files = recorded ?? (snapshot ? yield* treeOfSnapshot(repository, repository, snapshot, base) : base)
  const start: Start = { at: 0, ...worktree.start, base, files }
  yield* updateWorktree(worktree.root, { start })
  return start
})

/** The files on disk, less what a set-up or check wrote and less the ignored files that Weft copied in. */
const withoutByproducts = Effect.fnUntraced(function* (
  repository: Site,
  worktree: Worktree,
  disk: string,
  start: string,
) {
  const { aside, copied, origin } = worktree
  let files = disk
  if (aside) {
    const { tree } = yield* mergeFavouringOurs(repository, { base: aside.after, ours: disk, theirs: aside.before })
    // The target may have taken up such a change since, as it often does for a lock file.
    const changed = new Set((yield* treeEdits(repository, start, disk)).map(({ path }) => path))
    const wasOwn = new Set((yield* treeEdits(repository, start, aside.before)).map(({ path }) => path))
    files = yield* withSomeOf(
      repository,
      disk,
      tree,
      ({ path }) => changed.has(path) || (disk === aside.after && wasOwn.has(path)),
    )
  }
  if (copied.length === 0) return files
  const isCopy = (path: string): boolean =>
    [path, ...parentsOf(path)].some((each) => copied.includes(each)) && existsSync(join(origin, path))
  return yield* withSomeOf(repository, files, start, ({ path, after }) => !after && isCopy(path))
})

export const readWork = Effect.fnUntraced(function* (stored: WorktreeFiles) {
  const place = yield* afterKilledErrand(stored)
  const { task, site, worktree } = place
  const repository = originOf(site)
  const open = isOnDisk(worktree)
  const ref = (branch?: string): string | undefined => branch && `refs/heads/${branch}`
  const own = open ? ['HEAD', 'MERGE_HEAD'] : [worktree.head ?? ref(worktree.branch), worktree.mergeHead]
  const { start: first, aside } = worktree
  const trees = [first?.base, first?.files, aside?.before, aside?.after]
  const { point, existing } = yield* lookUp(
    open ? site : repository,
    [...own, ref(worktree.target), worktree.base, task.measure?.base],
    trees,
  )
  const [mergeHead, began] = [point(1).commit, point(3)]
  const head = point(0).commit || open ? point(0) : began

  const target = point(2).commit ? worktree.target : yield* likelyTarget(repository, worktree)
  const tip = target === worktree.target ? point(2) : yield* pointAt(repository, ref(target))
  const onDisk = open
    ? readFiles(site, head.tree)
    : Effect.flatMap(present(place), (snapshot) =>
        Effect.map(treeOfSnapshot(site, repository, snapshot, head.tree), (tree) => ({
          tree,
          unmerged: [],
          skipped: [],
        })),
      )
  const [disk, baseCommit] = yield* Effect.all(
    [onDisk, baseOf(repository, { head: head.commit, mergeHead, tip: tip.commit }, [began.commit, point(4).commit])],
    { concurrency: 2 },
  )
  const base =
    [began, tip, head, point(4)].find(({ commit }) => commit === baseCommit) ?? (yield* pointAt(repository, baseCommit))

  const recorded = yield* startOf(repository, worktree, began, existing.slice(0, 2))
  const start = recorded.subtracted
    ? base.tree
    : (yield* mergeFavouringOurs(repository, { base: recorded.base, ours: base.tree, theirs: recorded.files })).tree
  const known = { ...worktree, aside: existing.slice(2).includes(undefined) ? undefined : aside }
  const files = yield* withoutByproducts(repository, known, disk.tree, start)
  const tracked = yield* withSomeOf(repository, disk.tree, files, ({ after }) => !after)
  const work: Work = { repository, target, tip, head, mergeHead, base, start, files, disk, tracked }
  return work
})

/** The task's work alone, on its base. `entangled` are the files in which it cannot be told from the user's. */
export const ownWork = Effect.fnUntraced(function* ({ repository, base, start, files }: Work) {
  const { tree, conflicts } = yield* mergeFavouringOurs(repository, { base: start, ours: files, theirs: base.tree })
  const [from, to] = conflicts.length > 0 ? [start, files] : [base.tree, tree]
  // A file of the user's that the agent merely put back is no work.
  const differing = new Set([...conflicts, ...(yield* treeEdits(repository, base.tree, tree)).map(({ path }) => path)])
  const edits = (yield* treeEdits(repository, from, to)).filter(({ path }) => differing.has(path))
  return { tree, entangled: conflicts, from, to, edits }
})

const MARKER = /^(<{7}|>{7}) /m

/** The files whose conflict nobody has settled: they hold markers, or could hold none and have been left as they were. */
export function unresolvedIn({ root, conflict }: Worktree, { disk, mergeHead }: Work): string[] {
  const left = conflict?.files ?? {}
  return [...new Set([...Object.keys(left), ...disk.unmerged])].filter((path) => {
    const stats = statOf(join(root, path))
    if (stats?.isFile() && MARKER.test(readFileSync(join(root, path), 'latin1'))) return true
    const isUntouched = (stats?.ctimeMs ?? 0) === left[path]
    return disk.unmerged.includes(path)
      ? isUntouched || !(path in left)
      : isUntouched && !mergeHead && conflict?.with === FOLDER
  })
}

/** Names the other side of a conflict that came from the user's uncommitted files, and not from a branch. */
export const FOLDER = 'your folder'
