import { existsSync, linkSync, mkdirSync, readdirSync, writeFileSync } from 'node:fs'
import { copyFile, utimes } from 'node:fs/promises'
import { join, relative, resolve } from 'node:path'
import { Effect } from 'effect'
import { asUtf8, onDisk, statOf, withSlashes } from '../disk.ts'
import { ask, git, linesOf, type Output } from '../git/run.ts'
import { inStore, NO_OBJECT, type Site, type Store } from './store.ts'
import { isCoverable } from './survey.ts'
import type { Tracker } from './tracker.ts'

/** Below about 700 files, reading them all is as quick. */
const SMALL_INDEX = 64 * 1024
const WORTH_A_PACK = 500
const OBJECT_FILE = /^(pack-\w+\.(pack|idx)|[\da-f]{38})$/
/** An entry of `ls-files --debug`: flag, mode, blob, stage, path, and the size that the file had on disk. */
const ENTRY = /(\S) (\d+) (\w+) (\d)\t([^\0]+)\0(?:.*\n){4} +size: (\d+).*\n/g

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

/** Latin-1 keeps every byte of a name. */
const exactly = ({ bytes }: Output): string => bytes.toString('latin1')

/** A filter can change a file's bytes without changing its size. */
const filteredIn = Effect.fnUntraced(function* (site: Site) {
  if (!(yield* ask(site, 'config', '--get-regexp', '^filter\\.'))) return new Set<string>()
  return new Set(exactly(yield* git(site, ['ls-files', '-z', '--', '.', ':(exclude,attr:!filter)'])).split('\0'))
})

/**
 * Starts a tracker from the user's index, so that a file whose blob is known to be its very bytes is not read again.
 * Tells whether it did.
 */
export const borrowIndex = Effect.fnUntraced(function* (tracker: Tracker) {
  const { site } = tracker
  const query = ['rev-parse', '--git-path', 'index', '--git-path', 'objects', '--show-object-format']
  const [indexPath = '', objectsPath = '', format] = linesOf(yield* git(site, query))
  const [index, objects] = [resolve(site.root, indexPath), resolve(site.root, objectsPath)]
  const stats = statOf(index)
  if (!stats || stats.size < SMALL_INDEX || format !== 'sha1' || !existsSync(objects)) return false

  // Git doubts entries that are as new as their index, so the copy must not look newer.
  yield* onDisk(async () => {
    await copyFile(index, tracker.path('index'))
    await utimes(tracker.path('index'), stats.atime, stats.mtime)
  })
  const [listing, filtered] = yield* Effect.all(
    [
      tracker.git(['ls-files', '-z', '-v', '--stage', '--debug']),
      filteredIn(site),
      Effect.ignore(linkObjects(site, objects)),
    ],
    { concurrency: 3 },
  )

  const own = `${withSlashes(relative(site.root, site.dataFolder))}/`
  const candidates: { path: string; id: string; size: number }[] = []
  const doubtful: string[] = []
  for (const [, flag, mode, id = '', stage, path = '', size] of exactly(listing).matchAll(ENTRY)) {
    const name = /[^\0-\x7f]/.test(path) ? asUtf8(path) : path
    const isPlain = flag === 'H' && stage === '0' && mode !== '160000' && !filtered.has(path) && !name.startsWith(own)
    if (isPlain && isCoverable(name, Number(size))) candidates.push({ path, id, size: Number(size) })
    else doubtful.push(path)
  }
  if (candidates.length === 0) return false

  // Converted line endings and encodings show as a difference in size.
  const sizes = yield* sizesOf(
    site,
    objects,
    candidates.map(({ id }) => id),
  )
  for (const [at, { path, size }] of candidates.entries()) if (sizes[at] !== size) doubtful.push(path)
  if (doubtful.length > 0) {
    const input = Buffer.from(doubtful.map((path) => `${NO_OBJECT}\t${path}\0`).join(''), 'latin1')
    yield* tracker.git(['update-index', '-z', '--index-info'], { input })
  }

  const tree = (yield* tracker.git(['write-tree', '--missing-ok'])).text.trim()
  // Git takes a borrowed tree for whole. Listing its folders fails if it is not, as in a clone with a reference.
  const [commit] = yield* Effect.all(
    [
      inStore(site, ['commit-tree', tree], { input: '[]' }),
      inStore(site, ['ls-tree', '-r', '-d', '--name-only', tree]),
    ],
    { concurrency: 2 },
  )
  yield* onDisk(() => tracker.moveHead(commit.text.trim()))
  return true
})
