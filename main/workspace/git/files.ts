import { existsSync } from 'node:fs'
import { cp } from 'node:fs/promises'
import { join } from 'node:path'
import { Effect, Schedule } from 'effect'
import type { WeftError } from '../../../common/errors.ts'
import { isSecretFile } from '../../../common/secret-files.ts'
import { holdsSecret } from '../../policy/index.ts'
import { FILE_SIZE_LIMIT, isMisspelt, onDisk, parentsOf, statOf } from '../disk.ts'
import type { Edit } from '../snapshots/diff.ts'
import { gitPath, uncommitted } from './repository.ts'
import { asFields, type Checkout, fieldsOf, git } from './run.ts'
import { mergeTrees, type ScratchIndex, scratchIndex, SUBMODULE, treeEdits, withSomeOf } from './trees.ts'

const indexFileOf = (checkout: Checkout): Effect.Effect<string, WeftError> =>
  checkout.gitFolder ? Effect.succeed(join(checkout.gitFolder, 'index')) : gitPath(checkout, 'index')

/** The copy keeps the index's time, by which git tells which files it must read again. */
const copyOfIndex = Effect.fnUntraced(function* (checkout: Checkout, original: string) {
  const index = yield* scratchIndex(checkout)
  if (existsSync(original)) yield* onDisk(() => cp(original, index.file, { preserveTimestamps: true }))
  return index
})

/** Makes an index say of these paths what is on disk. Unlike `git add`, it starts no git in a nested repository. */
export const stage = Effect.fnUntraced(function* (root: string, index: ScratchIndex, paths: readonly string[]) {
  const isNoFile = (path: string): boolean =>
    [...parentsOf(path)].some((parent) => statOf(join(root, parent))?.isDirectory() === false) ||
    (statOf(join(root, path))?.isDirectory() === true && !existsSync(join(root, path, '.git')))
  const { gone = [], there = [] } = Object.groupBy(paths, (path) => (isNoFile(path) ? 'gone' : 'there'))
  const update = (options: string[], some: string[]): Effect.Effect<unknown, WeftError> =>
    some.length === 0
      ? Effect.void
      : index.git(['update-index', ...options, '-z', '--stdin'], { input: asFields(some) })
  yield* update(['--force-remove'], gone)
  yield* update(['--add', '--remove', '--replace', '--ignore-skip-worktree-entries'], there)
})

export interface FilesOnDisk {
  readonly tree: string
  readonly unmerged: readonly string[]
  /** What the tree lacks: new files that are secret or very large, nested repositories, and names that are not UTF-8. */
  readonly skipped: readonly string[]
}

/** A checkout's files as `git add --all` would record them. Its index stays as it is. */
export const readFiles = Effect.fnUntraced(function* (checkout: Checkout, headTree: string) {
  const changed = yield* uncommitted(checkout)
  const isUnfit = (path: string): boolean =>
    path.endsWith('/') ||
    (isSecretFile(path) && holdsSecret(join(checkout.root, path))) ||
    (statOf(join(checkout.root, path))?.size ?? 0) > FILE_SIZE_LIMIT
  const { skipped = [], taken = [] } = Object.groupBy(changed, ({ path, untracked }) =>
    isMisspelt(path) || (untracked && isUnfit(path)) ? 'skipped' : 'taken',
  )
  const pathsOf = (files: typeof changed): string[] => files.map(({ path }) => path)
  let tree = headTree
  if (taken.length > 0) {
    const index = yield* copyOfIndex(checkout, yield* indexFileOf(checkout))
    // A merge leaves a submodule's checkout behind, so only the index says which commit a submodule is meant to be at.
    const isSubmodule = (path: string): boolean => existsSync(join(checkout.root, path, '.git'))
    yield* stage(checkout.root, index, pathsOf(taken.filter(({ path, unmerged }) => unmerged || !isSubmodule(path))))
    tree = yield* index.tree
  }
  const files: FilesOnDisk = {
    tree,
    unmerged: pathsOf(changed.filter((file) => file.unmerged)),
    skipped: pathsOf(skipped),
  }
  return files
}, Effect.scoped)

export interface Carry {
  readonly from: string
  readonly to: string
  /** Settles a conflict: true takes the version of `to`, and false leaves what is there. */
  readonly overwrites?: (path: string) => boolean
}

/** The two trees between which `git read-tree` takes an index from `from` to `to`, keeping what else it holds. */
const stepFor = Effect.fnUntraced(function* (
  checkout: Checkout,
  index: ScratchIndex,
  { from, to, overwrites }: Carry,
  edits: readonly Edit[],
) {
  const paths = new Set(edits.map(({ path }) => path))
  const differing = fieldsOf(yield* index.git(['diff-index', '--cached', '--name-only', '-z', from, '--']))
  if (!differing.some((path) => paths.has(path))) return { trees: [from, to], conflicts: [] }
  const ours = yield* index.tree
  const { tree, conflicts } = yield* mergeTrees(checkout, { base: from, ours, theirs: to })
  if (!overwrites || conflicts.length === 0) return { trees: [ours, tree], conflicts }
  const conflicting = new Set(conflicts)
  const left = yield* withSomeOf(checkout, tree, ours, ({ path }) => conflicting.has(path))
  const settled = yield* withSomeOf(checkout, left, to, ({ path }) => conflicting.has(path) && overwrites(path))
  return { trees: [ours, settled], conflicts: [] }
})

/** Brings an index's entries for the changed paths in line with the disk, and plans the change of those files. */
const planFiles = Effect.fnUntraced(function* (
  checkout: Checkout,
  index: ScratchIndex,
  carry: Carry,
  edits: readonly Edit[],
) {
  const files = edits.filter(({ path, before, after }) => (before ?? after)?.mode !== SUBMODULE && !isMisspelt(path))
  yield* stage(
    checkout.root,
    index,
    files.map(({ path }) => path),
  )
  const { trees, conflicts } = yield* stepFor(checkout, index, carry, edits)
  const write = (...options: string[]): Effect.Effect<unknown, WeftError> =>
    index.git(['read-tree', '-m', '-u', '--no-recurse-submodules', ...options, ...trees])
  return { conflicts, rehearse: write('--dry-run'), write: write() }
})

/**
 * Plans how to bring the change from one tree to another into a checkout's files, merged with what else has changed in
 * them. Carrying a change that is already there, wholly or in part, does no harm. `rehearse` fails if `write` would.
 */
export const planCarry = Effect.fnUntraced(function* (checkout: Checkout, carry: Carry) {
  const index = yield* copyOfIndex(checkout, yield* indexFileOf(checkout))
  yield* index.git(['read-tree', '--reset', carry.from])
  return yield* planFiles(checkout, index, carry, yield* treeEdits(checkout, carry.from, carry.to))
})

export const refreshIndex = (checkout: Checkout): Effect.Effect<void> =>
  Effect.ignore(git(checkout, ['update-index', '-q', '--ignore-submodules', '--unmerged', '--refresh']))

/** The same for the files and the index, as when their branch moves: staged work stays staged, and other work does not. */
export const planCheckout = Effect.fnUntraced(function* (checkout: Checkout, carry: Carry) {
  const edits = yield* treeEdits(checkout, carry.from, carry.to)
  const indexFile = yield* indexFileOf(checkout)
  const copy = yield* copyOfIndex(checkout, indexFile)
  const staged = yield* stepFor(checkout, copy, carry, edits)
  const files = yield* planFiles(checkout, copy, carry, edits)
  const writeIndex = (...options: string[]): Effect.Effect<unknown, WeftError> =>
    // An editor's git holds the index's lock for a moment now and then.
    Effect.retry(git(checkout, ['read-tree', '-m', '-i', ...options, ...staged.trees]), {
      while: ({ message }) => message.includes('index.lock'),
      schedule: Schedule.spaced('100 millis'),
      times: 30,
    })
  return {
    conflicts: [...new Set([...staged.conflicts, ...files.conflicts])],
    rehearse: Effect.all([files.rehearse, writeIndex('--dry-run')], { concurrency: 2 }),
    // The files go first. Left behind the index by a kill, they would read as an edit that takes the change back.
    write: Effect.all([files.write, writeIndex(), refreshIndex(checkout)]),
  }
})
