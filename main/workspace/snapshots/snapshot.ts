import { accessSync, constants, existsSync, mkdirSync, readdirSync, rmSync } from 'node:fs'
import { dirname, join, relative } from 'node:path'
import { Effect } from 'effect'
import { WeftError } from '../../../common/errors.ts'
import { isSecretFile } from '../../../common/secret-files.ts'
import { isMisspelt, onDisk, parentsOf, statOf, withSlashes } from '../disk.ts'
import { asFields, fieldsOf, type Output } from '../git/run.ts'
import { stampOf } from './folder-memory.ts'
import { type Listing, listWorkTree } from './listing.ts'
import { createStore, digestOf, inStore, packing, type Site, type Store } from './store.ts'

const FILE_SIZE_LIMIT = 50 * 2 ** 20
const NEW_BYTES_LIMIT = 2 * 2 ** 30
const MANY_FILES = 500

const indexOf = ({ store, root }: Site): string => join(store, 'indexes', digestOf(root))

const isReadable = (path: string): boolean => {
  try {
    accessSync(path, constants.R_OK)
    return true
  } catch {
    return false
  }
}

/** Sorts a work tree's files by what a snapshot must do with them. Submodules count as plain folders. */
class Survey {
  readonly fresh: string[] = []
  readonly uncovered: string[] = []
  freshBytes = 0
  readonly #root: string
  readonly #dataFolder: string
  readonly #realFolders = new Map<string, boolean>()

  constructor({ root, dataFolder }: Site) {
    this.#root = root
    this.#dataFolder = `${withSlashes(relative(root, dataFolder))}/`
  }

  ignore(paths: readonly string[]): void {
    for (const path of paths) if (!path.startsWith(this.#dataFolder)) this.uncovered.push(path)
  }

  /** Looks at a new or changed path, and says whether it is a repository, whose own git must list it. */
  examine(path: string): boolean {
    if (isMisspelt(path)) {
      this.ignore([path])
      return false
    }
    if (path.startsWith(this.#dataFolder) || !this.#liesInRealFolders(path)) return false
    const absolute = join(this.#root, path)
    const stats = statOf(absolute)
    if (!stats) return false
    if (stats.isDirectory()) {
      if (existsSync(join(absolute, '.git'))) return true
      // A submodule that is not checked out. Checking it out is no change to the project.
      if (readdirSync(absolute).length === 0) this.uncovered.push(`${path}/`)
    } else if (
      stats.isSymbolicLink() ||
      (stats.isFile() && stats.size <= FILE_SIZE_LIMIT && !isSecretFile(path) && isReadable(absolute))
    ) {
      this.fresh.push(path)
      this.freshBytes += stats.size
    } else this.uncovered.push(path)
    return false
  }

  /** The user's index may still name files in a folder that has become a link. */
  #liesInRealFolders(path: string): boolean {
    const [parent] = parentsOf(path)
    if (parent === undefined) return true
    let real = this.#realFolders.get(parent)
    if (real === undefined) {
      real = this.#liesInRealFolders(parent) && statOf(join(this.#root, parent))?.isDirectory() === true
      this.#realFolders.set(parent, real)
    }
    return real
  }
}

/** The latest snapshot of one index, from which the next takes all that has not changed. */
interface Latest {
  readonly stamp: string
  /** The index's paths, where they are certain. */
  readonly files?: Set<string>
  readonly message: string
  readonly id: string
  /** Of the work tree and each repository in it, by their paths. */
  readonly listings: ReadonlyMap<string, Listing>
}
const REMEMBERED_INDEXES = 16
const latest = new Map<string, Latest>()

export const isWarm = (site: Site): boolean => latest.has(indexOf(site))

/** Whether the latest snapshot left out a name that is not UTF-8. */
export const metMisspelt = (site: Site): boolean => isMisspelt(latest.get(indexOf(site))?.message ?? '')

const areSame = (a: ReadonlyMap<string, Listing>, b?: ReadonlyMap<string, Listing>): boolean =>
  a.size === b?.size && [...a].every(([prefix, listing]) => b.get(prefix) === listing)

/** The paths that no listing shows any more, as when they have become ignored. */
function unlisted(paths: ReadonlySet<string>, listings: ReadonlyMap<string, Listing>): Set<string> {
  const left = new Set(paths)
  for (const [prefix, { visible }] of listings) for (const name of visible) left.delete(prefix + name)
  return left
}

/**
 * Records the work tree as a commit in the store, whose message lists what exists but is not covered: ignored, secret
 * and very large files, and names that are not UTF-8. Hold the store's lock.
 */
export const takeSnapshot = Effect.fnUntraced(function* (site: Site) {
  const index = indexOf(site)
  yield* createStore(site)
  yield* onDisk(() => {
    mkdirSync(dirname(index), { recursive: true })
    rmSync(`${index}.lock`, { force: true })
  })
  const env = { GIT_INDEX_FILE: index, GIT_WORK_TREE: site.root }
  const onIndex = (args: string[], input?: string): Effect.Effect<Output, WeftError> =>
    inStore(site, args, { env, input })
  // It is put back on success only, since listing changes what it holds.
  const last = latest.get(index)
  latest.delete(index)
  const remembered = existsSync(index) && last?.stamp === stampOf(index).value ? last.files : undefined
  const list = (prefix: string): Effect.Effect<Listing, WeftError> =>
    listWorkTree({ root: join(site.root, prefix), env: site.env }, last?.listings.get(prefix))
  const pathsFrom = (args: string[]): Effect.Effect<Set<string>, WeftError> =>
    Effect.map(onIndex(args), (output) => new Set(fieldsOf(output)))

  const [touched, known, top] = yield* Effect.all(
    [
      pathsFrom(['diff-files', '--name-only', '-z']),
      remembered ? Effect.succeed(remembered) : pathsFrom(['ls-files', '-z']),
      list(''),
    ],
    { concurrency: 3 },
  )

  const survey = new Survey(site)
  const listings = new Map([['', top]])
  for (const [prefix, { visible, ignored }] of listings) {
    survey.ignore(ignored.map((path) => prefix + path))
    const unknown: string[] = []
    for (const name of visible) {
      const path = prefix + name
      if (!known.has(path) || touched.has(path)) unknown.push(path.replace(/\/$/, ''))
    }
    while (unknown.length > 0) {
      const repositories = yield* onDisk(() => unknown.splice(0, 1000).filter((path) => survey.examine(path)))
      for (const path of repositories) {
        const listing = yield* Effect.orElseSucceed(list(`${path}/`), () => undefined)
        if (listing) listings.set(`${path}/`, listing)
        else survey.ignore([`${path}/`])
      }
      if (unknown.length > 0) yield* Effect.sleep(1)
    }
  }
  if (survey.freshBytes > NEW_BYTES_LIMIT) {
    return yield* new WeftError({ message: `${site.root} has more than 2 GB of new files that git does not ignore.` })
  }

  const asListed = remembered !== undefined && areSame(listings, last?.listings)
  const fresh = new Set(survey.fresh)
  const gone = [...touched, ...(asListed ? [] : unlisted(known, listings))].filter((path) => !fresh.has(path))
  const message = JSON.stringify(survey.uncovered.sort())
  if (remembered && last?.message === message && gone.length + survey.fresh.length === 0) {
    latest.set(index, { ...last, listings })
    return last.id
  }

  if (gone.length > 0) yield* onIndex(['update-index', '--force-remove', '-z', '--stdin'], asFields(gone))
  if (survey.fresh.length > 0) {
    yield* inStore(site, ['update-index', '--add', '--remove', '--replace', '-z', '--stdin'], {
      env: { ...env, ...(survey.fresh.length >= MANY_FILES && (yield* packing(site))) },
      input: asFields(survey.fresh),
    })
  }
  const tree = (yield* onIndex(['write-tree', '--missing-ok'])).text.trim()
  const id = (yield* inStore(site, ['commit-tree', tree], { input: message })).text.trim()

  for (const path of gone) known.delete(path)
  for (const path of fresh) known.add(path)
  // A file that vanished while it was being added would be remembered as present. Asking git next time settles that.
  const certain = survey.fresh.length < MANY_FILES && survey.fresh.every((path) => statOf(join(site.root, path)))
  latest.set(index, { stamp: stampOf(index).value, files: certain ? known : undefined, message, id, listings })
  for (const stale of [...latest.keys()].slice(0, -REMEMBERED_INDEXES)) latest.delete(stale)
  return id
})

/** Gives a test for the paths that a snapshot knew of and left out. */
export const uncoveredBy = Effect.fnUntraced(function* (store: Store, snapshot: string) {
  const { text } = yield* inStore(store, ['cat-file', 'commit', snapshot])
  const paths = new Set(JSON.parse(text.slice(text.indexOf('\n\n'))) as string[])
  return (path: string): boolean => paths.has(path) || [...parentsOf(path)].some((parent) => paths.has(`${parent}/`))
})

export const filesOf = (store: Store, snapshot: string): Effect.Effect<string[], WeftError> =>
  Effect.map(inStore(store, ['ls-tree', '-r', '-z', '--name-only', snapshot]), fieldsOf)
