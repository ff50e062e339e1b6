import { mkdirSync } from 'node:fs'
import { join } from 'node:path'
import { Effect } from 'effect'
import { onDisk, parentsOf, scratchFolder } from '../disk.ts'
import { asFields, type Checkout, fieldsOf, git, type Output } from '../git/run.ts'
import { indexAt, indexEntries, SUBMODULE } from '../git/trees.ts'
import { type Edit, sameVersion, type Version } from './diff.ts'
import { uncoveredBy } from './snapshot.ts'
import { commitTree, inStore, NO_OBJECT, type Store } from './store.ts'

// A snapshot holds files as they are on disk, and a repository as its filters and line endings make them. So a file goes
// from one to the other by being written out and read in.

const workbench = Effect.fnUntraced(function* (store: Store, repository: Checkout) {
  const folder = yield* scratchFolder
  const files = join(folder, 'files')
  yield* onDisk(() => mkdirSync(files))
  const index = indexAt(repository, join(folder, 'repository-index'))
  const env = { GIT_WORK_TREE: files }
  return {
    inRepository: (args: string[], input?: string) => index.git(args, { env, input }),
    inSnapshot: (args: string[], input?: string) =>
      inStore(store, args, { cwd: files, env: { ...env, GIT_INDEX_FILE: join(folder, 'store-index') }, input }),
  }
})

const SET_ENTRIES = ['update-index', '-z', '--index-info']
const READ_IN = ['update-index', '--add', '--replace', '-z', '--stdin']
const pathsIn = (edits: readonly Edit[]): string => asFields(edits.map(({ path }) => path))

/** A snapshot like `snapshot`, in which some files are versions from the store and some from the repository. */
export const deriveSnapshot = Effect.fnUntraced(function* (
  store: Store,
  snapshot: string,
  {
    stored = [],
    committed,
  }: { stored?: readonly Edit[]; committed?: { repository: Checkout; edits: readonly Edit[] } },
) {
  const incoming = committed?.edits ?? []
  if (stored.length + incoming.length === 0) return snapshot
  const { inRepository, inSnapshot } = yield* workbench(store, committed?.repository ?? { ...store, root: store.store })
  const removals = [...stored, ...incoming].filter(({ after }) => !after).map(({ path }) => `${NO_OBJECT}\t${path}`)
  yield* inSnapshot(['read-tree', snapshot])
  yield* inSnapshot(SET_ENTRIES, asFields(removals) + indexEntries(stored.filter(({ after }) => after)))

  const written = incoming.filter(({ after }) => after)
  if (written.length > 0) {
    yield* inRepository(SET_ENTRIES, indexEntries(written))
    yield* inRepository(['checkout-index', '--all'])
    yield* inSnapshot(READ_IN, pathsIn(written))
  }
  const tree = (yield* inSnapshot(['write-tree', '--missing-ok'])).text.trim()
  const { text } = yield* inStore(store, ['cat-file', 'commit', snapshot])
  return yield* commitTree(store, tree, text.slice(text.indexOf('\n\n') + 2))
}, Effect.scoped)

const versionsIn = (listing: Output): Map<string, Version> =>
  new Map(
    fieldsOf(listing).map((entry) => {
      const [mode = '', , id = ''] = entry.split(/\s/, 3)
      return [entry.slice(entry.indexOf('\t') + 1), { mode, id }]
    }),
  )

/** A snapshot's files as a tree of the repository. What snapshots do not cover, and submodules, are as in `like`. */
export const treeOfSnapshot = Effect.fnUntraced(function* (
  store: Store,
  repository: Checkout,
  snapshot: string,
  like: string,
) {
  const list = ['ls-tree', '-r', '-z']
  const old = versionsIn(yield* git(repository, [...list, like]))
  const wanted = versionsIn(yield* inStore(store, [...list, snapshot]))
  const isUncovered = yield* uncoveredBy(store, snapshot)
  const edits = [...new Set([...old.keys(), ...wanted.keys()])]
    .map((path): Edit => ({ path, before: old.get(path), after: wanted.get(path) }))
    .filter(({ path, before, after }) => !sameVersion(before, after) && (after || !isUncovered(path)))
    .filter(({ path }) => [path, ...parentsOf(path)].every((each) => old.get(each)?.mode !== SUBMODULE))
  if (edits.length === 0) return like

  const { inRepository, inSnapshot } = yield* workbench(store, repository)
  const written = edits.filter(({ after }) => after)
  yield* inSnapshot(SET_ENTRIES, indexEntries(written))
  yield* inSnapshot(['checkout-index', '--all'])
  yield* inRepository(['read-tree', like])
  yield* inRepository(SET_ENTRIES, indexEntries(edits.filter(({ after }) => !after)))
  yield* inRepository(READ_IN, pathsIn(written))
  return (yield* inRepository(['write-tree'])).text.trim()
}, Effect.scoped)
