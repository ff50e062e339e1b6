import { join } from 'node:path'
import { Effect, type Scope } from 'effect'
import { WeftError } from '../../../common/errors.ts'
import type { FileChange } from '../../../common/transcript/index.ts'
import { scratchFolder } from '../disk.ts'
import { COUNTING_DIFF, type Edit, RAW_DIFF, readCountingDiff, readRawDiff } from '../snapshots/diff.ts'
import { WEFT_IDENTITY } from '../snapshots/store.ts'
import { asFields, type Checkout, fieldsOf, git, type Output, type RunOptions } from './run.ts'

export const SUBMODULE = '160000'

/** Git on an index of its own, which is gone when the scope closes. */
export interface ScratchIndex {
  readonly file: string
  git(args: readonly string[], options?: RunOptions): Effect.Effect<Output, WeftError>
  readonly tree: Effect.Effect<string, WeftError>
}

export function indexAt(checkout: Checkout, file: string): ScratchIndex {
  const onIndex: ScratchIndex['git'] = (args, options = {}) =>
    git(checkout, ['-c', 'core.splitIndex=false', ...args], {
      ...options,
      env: { ...options.env, GIT_INDEX_FILE: file },
    })
  return { file, git: onIndex, tree: Effect.map(onIndex(['write-tree']), ({ text }) => text.trim()) }
}

export const scratchIndex = (checkout: Checkout): Effect.Effect<ScratchIndex, WeftError, Scope.Scope> =>
  Effect.map(scratchFolder, (folder) => indexAt(checkout, join(folder, 'index')))

/** The input with which `git update-index --index-info` makes these edits. Removals make way for what follows. */
export const indexEntries = (edits: readonly Edit[]): string =>
  asFields(
    edits
      .toSorted((a, b) => Number(!!a.after) - Number(!!b.after))
      .map(({ path, before, after }) => `${after?.mode ?? 0} ${(after ?? before)?.id}\t${path}`),
  )

export const treeEdits = (repository: Checkout, from: string, to: string): Effect.Effect<Edit[], WeftError> =>
  from === to ? Effect.succeed([]) : Effect.map(git(repository, [...RAW_DIFF, from, to]), readRawDiff)

export const describeTreeEdits = (
  repository: Checkout,
  { from, to, edits }: { from: string; to: string; edits: readonly Edit[] },
): Effect.Effect<FileChange[], WeftError> =>
  edits.length === 0
    ? Effect.succeed([])
    : Effect.map(git(repository, [...COUNTING_DIFF, from, to]), (output) => readCountingDiff(output, edits))

/** `tree`, with some of the edits that would turn it into `source`. */
export const withSomeOf = Effect.fnUntraced(function* (
  repository: Checkout,
  tree: string,
  source: string,
  isWanted: (edit: Edit) => boolean,
) {
  const all = yield* treeEdits(repository, tree, source)
  const edits = all.filter(isWanted)
  if (edits.length === 0) return tree
  if (edits.length === all.length) return source
  const index = yield* scratchIndex(repository)
  yield* index.git(['read-tree', tree])
  yield* index.git(['update-index', '-z', '--index-info'], { input: indexEntries(edits) })
  return yield* index.tree
}, Effect.scoped)

/** A commit that only serves as an argument to git. The same tree and parent give the same one. */
export const scratchCommit = (
  repository: Checkout,
  tree: string,
  parent?: string,
  env: RunOptions['env'] = {},
): Effect.Effect<string, WeftError> =>
  Effect.map(
    git(repository, ['commit-tree', '--no-gpg-sign', ...(parent ? ['-p', parent] : []), tree], {
      env: { ...WEFT_IDENTITY, ...env },
    }),
    ({ text }) => text.trim(),
  )

export interface Merge {
  /** Where there are conflicts, its files hold markers. */
  readonly tree: string
  readonly conflicts: readonly string[]
  /** The conflicting versions, as entries for an index. */
  readonly stages: readonly string[]
  /** What the markers call our side and theirs. */
  readonly labels: readonly string[]
}

/** A file that one side adds to a folder that the other renamed stays where it was put. */
export const MERGE_TREE = ['-c', 'merge.directoryRenames=false', 'merge-tree', '--write-tree', '-z', '--no-messages']

/** A three-way merge that touches no file and no index. */
export const mergeTrees = Effect.fnUntraced(function* (
  repository: Checkout,
  { base, ours, theirs }: Record<'base' | 'ours' | 'theirs', string>,
): Effect.fn.Return<Merge, WeftError> {
  if (base === ours || base === theirs || ours === theirs) {
    return { tree: base === ours ? theirs : ours, conflicts: [], stages: [], labels: [] }
  }
  // Git before 2.40 takes no base as an argument, so the sides get it as their parent.
  const parent = yield* scratchCommit(repository, base)
  const labels = yield* Effect.forEach([ours, theirs], (tree) => scratchCommit(repository, tree, parent), {
    concurrency: 2,
  })
  const output = yield* git(repository, [...MERGE_TREE, ...labels], { accept: (status) => status === 1 }).pipe(
    Effect.mapError((error) =>
      /usage:|unknown rev/.test(error.message) ? new WeftError({ message: 'This needs git 2.38 or newer.' }) : error,
    ),
  )
  const [tree = '', ...stages] = fieldsOf(output)
  const conflicts = [...new Set(stages.map((stage) => stage.slice(stage.indexOf('\t') + 1)))]
  return { tree, conflicts, stages, labels }
})

/** The same, with our version of each file that conflicts. */
export const mergeFavouringOurs = Effect.fnUntraced(function* (
  repository: Checkout,
  sides: Record<'base' | 'ours' | 'theirs', string>,
) {
  const { tree, conflicts } = yield* mergeTrees(repository, sides)
  if (conflicts.length === 0) return { tree, conflicts }
  const conflicting = new Set(conflicts)
  return { tree: yield* withSomeOf(repository, tree, sides.ours, ({ path }) => conflicting.has(path)), conflicts }
})
