import { existsSync, linkSync, mkdirSync, readdirSync, writeFileSync } from 'node:fs'
import { readFile, utimes, writeFile } from 'node:fs/promises'
import { join, relative } from 'node:path'
import { Effect } from 'effect'
import type { WeftError } from '../../../common/errors.ts'
import { asUtf8, onDisk, statOf, withSlashes } from '../disk.ts'
import { git, linesOf } from '../git/run.ts'
import { entriesIn, type IndexEntry } from './index-file.ts'
import { commitTree, inStore, NO_OBJECT, type Site, type Store } from './store.ts'
import { isCoverable } from './survey.ts'
import type { Tracker } from './tracker.ts'
import type { UserGit } from './user-git.ts'

/** Below about 700 files, reading them all is as quick. */
const SMALL_INDEX = 64 * 1024
const WORTH_A_PACK = 500
const OBJECT_FILE = /^(pack-\w+\.(pack|idx)|[\da-f]{38})$/

export const borrowedBy = ({ store }: Store): string => join(store, 'borrowed')

/** A hard link costs no space and no write in the user's repository, and outlives whatever git does to the original. */
const linkObjects = Effect.fnUntraced(function* (place: Store, objects: string) {
  const borrowed = borrowedBy(place)
  const folders = yield* onDisk(() => {
    mkdirSync(borrowed, { recursive: true })
    writeFileSync(join(place.store, 'objects/info/alternates'), '../borrowed\n')
    // Packs sort last, so an object that git packs meanwhile is still found.
    return readdirSync(objects).filter((name) => /^(pack|[\da-f]{2})$/.test(name))
  })
  for (const folder of folders.sort()) {
    const [from, to] = [join(objects, folder), join(borrowed, folder)]
    const linked = yield* onDisk(() => {
      mkdirSync(to, { recursive: true })
      const present = new Set(readdirSync(to))
      const names = readdirSync(from).filter((name) => OBJECT_FILE.test(name) && !present.has(name))
      for (const name of names) linkSync(`${from}/${name}`, `${to}/${name}`)
      return names.length
    })
    if (linked > 100) yield* Effect.yieldNow
  }
})

/** The size of each blob in the store, or NaN. Those that could not be linked, as from another disk, are copied. */
const sizesOf = Effect.fnUntraced(function* (site: Site, objects: string, ids: readonly string[]) {
  const lookUp = Effect.map(
    inStore(site, ['cat-file', '--buffer', '--batch-check=%(objectsize)'], { input: ids.join('\n') }),
    (output) => linesOf(output).map(Number),
  )
  const sizes = yield* lookUp
  const missing = ids.filter((_, index) => Number.isNaN(sizes[index]))
  if (missing.length < WORTH_A_PACK) return sizes
  yield* inStore(site, ['pack-objects', '-q', '--window=0', 'objects/pack/pack'], {
    env: { GIT_ALTERNATE_OBJECT_DIRECTORIES: JSON.stringify(objects) },
    input: missing.join('\n'),
  })
  return yield* lookUp
})

/** A filter can change a file's bytes without changing its size. */
const filteredIn = (site: Site): Effect.Effect<string[], WeftError> =>
  Effect.map(git(site, ['ls-files', '-z', '--', '.', ':(exclude,attr:!filter)']), ({ bytes }) =>
    bytes.toString('latin1').split('\0'),
  )

/** Takes entries out of the tracker's index, and gives the tree of the rest. */
const treeWithout = Effect.fnUntraced(function* (tracker: Tracker, entries: readonly IndexEntry[]) {
  const input = Buffer.from(entries.map(({ path }) => `${NO_OBJECT}\t${path}\0`).join(''), 'latin1')
  if (entries.length > 0) yield* tracker.git(['update-index', '-z', '--index-info'], { input })
  return yield* tracker.writeTree()
})

/**
 * Starts a tracker from the user's index, so that a file whose blob is known to be its very bytes is not read again.
 * If it did, it gives the tree of the tracker's HEAD, and whether that has all the entries of the user's index.
 */
export const borrowIndex = Effect.fnUntraced(function* (tracker: Tracker, user: UserGit) {
  const { site } = tracker
  const stats = statOf(user.index)
  if (!stats || stats.size < SMALL_INDEX || !user.isSha1 || !existsSync(user.objects)) return undefined

  const copy = onDisk(async () => {
    const index = await readFile(user.index)
    await writeFile(tracker.path('index'), index)
    // Git doubts entries that are as new as their index, so the copy must not look newer.
    await utimes(tracker.path('index'), stats.atime, stats.mtime)
    return entriesIn(index)
  })
  const [filtered, entries] = yield* Effect.all(
    [user.hasFilters ? filteredIn(site) : Effect.succeed([]), copy, Effect.ignore(linkObjects(site, user.objects))],
    { concurrency: 3 },
  )

  const own = `${withSlashes(relative(site.root, site.dataFolder))}/`
  const isFiltered = new Set(filtered)
  const { plain = [], doubtful = [] } = Object.groupBy(entries, ({ path, size, isOrdinary }) => {
    const name = /[^\0-\x7f]/.test(path) ? asUtf8(path) : path
    const isPlain = isOrdinary && !isFiltered.has(path) && !name.startsWith(own) && isCoverable(name, size)
    return isPlain ? 'plain' : 'doubtful'
  })
  if (plain.length === 0) return undefined

  // Git takes a borrowed tree for whole. Listing its folders fails if it is not, as in a clone with a reference.
  const wholeTree = Effect.tap(treeWithout(tracker, doubtful), (tree) =>
    inStore(site, ['ls-tree', '-r', '-d', '--name-only', tree]),
  )
  const ids = plain.map(({ id }) => id)
  const [likely, sizes] = yield* Effect.all([wholeTree, sizesOf(site, user.objects, ids)], { concurrency: 2 })
  // Converted line endings and encodings show as a difference in size.
  const converted = plain.filter(({ size }, at) => sizes[at] !== size)
  const tree = converted.length > 0 ? yield* treeWithout(tracker, converted) : likely
  const head = yield* commitTree(site, tree, '[]')
  yield* onDisk(() => tracker.moveHead(head))
  return { tree, isWhole: doubtful.length + converted.length === 0 }
})
