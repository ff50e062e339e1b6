import { type Dirent, type FSWatcher, readdirSync, watch } from 'node:fs'
import { basename, dirname, join, relative, sep } from 'node:path'
import { setImmediate as nextTask, setTimeout as sleep } from 'node:timers/promises'
import picomatch from 'picomatch'
import { isSecretFile, maySecret } from '../../common/secret-files.ts'
import { statOf } from '../paths.ts'
import type { PathSet } from '../policy/index.ts'
import { isWithin } from '../processes/sandbox/index.ts'

/** A search of a folder. It is plain data, so that sessions with the same question share the answer. */
export interface Search {
  readonly root: string
  /** Tells the root from an earlier folder of that name. */
  readonly inode?: number
  /** Enter only the way to these paths, and the folders that they name. */
  readonly only?: readonly string[]
  /** Find the files that are named like secrets. */
  readonly secrets: boolean
  readonly sets: readonly PathSet[]
}

const DEPENDENCIES = new Set(
  [
    '.git .hg .jj node_modules bower_components .pnpm-store .yarn .next .nuxt .turbo',
    'site-packages __pycache__ .tox vendor Pods .gradle .m2 .npm .rustup .cache',
  ].flatMap((line) => line.split(' ')),
)
/** A virtual environment, and a folder of build output such as Cargo's, say what they are in a file. */
const MARKERS = new Set(['pyvenv.cfg', 'CACHEDIR.TAG'])
const SYSTEM = /^\/(proc|sys|dev|run|usr|nix|snap|System|Library|Applications|Users\/[^/]+\/Library)$/
/** Bounds the search of a folder that is no project, such as a home folder. The nearest folders come first. */
const MAX_FOLDERS = 50_000
const GLANCE_MS = 20
const SLICE_MS = 2
/** Elsewhere one watcher covers a whole tree. */
const WATCHES_EACH_FOLDER = process.platform === 'linux'

const ignore = (): void => {}

export function matcherOf({ base, glob }: PathSet): (path: string) => boolean {
  if (glob === undefined) return (path) => path === base
  // Parentheses are also plain characters, in the folder names of web frameworks.
  const plain = glob.replace(/(?<![\\@!+*?])\(([^|()]*)\)/g, '\\($1\\)')
  const matches = picomatch([...new Set([glob, plain])], { dot: true, nonegate: true, nocase: !WATCHES_EACH_FOLDER })
  const start = base.endsWith(sep) ? base.length : base.length + 1
  return (path) => path.length > start && isWithin(base, path) && matches(path.slice(start).normalize())
}

/** The answer to a search, kept up to date at the cost of what changes. */
export class Tree {
  readonly found = new Set<string>()
  /** Each is told when something that the search finds appears, changes or goes. */
  readonly listeners = new Set<() => void>()
  readonly #search: Search
  readonly #matchers: ((path: string) => boolean)[]
  readonly #folders = new Map<string, FSWatcher | undefined>()
  /** The folders that the system would not watch, with the time of their last change. */
  readonly #unwatched = new Map<string, number>()
  readonly #queue: string[] = []
  readonly #startedAt = performance.now()
  #reading: Promise<void> | undefined
  #closed = false

  constructor(search: Search) {
    this.#search = search
    this.#matchers = search.sets.map(matcherOf)
    this.#enter(search.root)
  }

  /** Resolves once `found` has all that is on the disk at this moment. */
  async current(): Promise<void> {
    for (const [folder, time] of this.#unwatched) if (statOf(folder)?.mtimeMs !== time) this.#enter(folder)
    // Two turns of the event loop hold a poll, which delivers the system's events.
    await nextTask().then(nextTask)
    await this.#reading
  }

  /** Resolves once a new search has had its first moment, in which it reads the folders nearest to the root. */
  async glance(): Promise<void> {
    const left = this.#startedAt + GLANCE_MS - performance.now()
    if (left > 0) await Promise.race([this.#reading, sleep(left)])
  }

  close(): void {
    this.#closed = true
    for (const watcher of this.#folders.values()) watcher?.close()
  }

  #enter(folder: string): void {
    this.#queue.push(folder)
    this.#reading ??= this.#readQueue()
  }

  async #readQueue(): Promise<void> {
    await Promise.resolve()
    let pause = performance.now() + SLICE_MS
    for (const folder of this.#queue) {
      if (this.#closed || this.#folders.size >= MAX_FOLDERS) break
      this.#read(folder)
      if (performance.now() < pause) continue
      await nextTask()
      pause = performance.now() + SLICE_MS
    }
    this.#queue.length = 0
    this.#reading = undefined
  }

  #read(folder: string): void {
    // The watcher comes first, so that nothing slips in after the listing.
    this.#forgetWatcher(folder)
    this.#folders.set(folder, this.#watch(folder))
    let entries: Dirent[]
    try {
      entries = readdirSync(folder, { withFileTypes: true })
    } catch {
      return // What Weft cannot list, an agent cannot list either.
    }
    if (folder !== this.#search.root && entries.some(({ name }) => MARKERS.has(name)))
      return this.#forgetWatcher(folder)
    const prefix = folder.endsWith(sep) ? folder : folder + sep
    const folderName = basename(folder)
    // Most files are ruled out before they get a path, which would be most of what a search allocates.
    const isRuled = this.#search.sets.some(({ base, glob }) => glob === undefined || isWithin(base, prefix))
    for (const entry of entries) {
      const isFolder = entry.isDirectory()
      if (isFolder || isRuled || maySecret(entry.name, folderName))
        this.#note(prefix + entry.name, entry.name, folderName, isFolder)
    }
  }

  #note(path: string, name: string, folderName: string, isFolder: boolean): void {
    const { secrets, only } = this.#search
    const isSecret = secrets && !isFolder && maySecret(name, folderName) && isSecretFile(path)
    if (isSecret || this.#matchers.some((matches) => matches(path))) {
      this.found.add(path)
      this.#tell()
    }
    if (!isFolder || DEPENDENCIES.has(name) || SYSTEM.test(path)) return
    if (!only || only.some((wanted) => isWithin(path, wanted))) this.#enter(path)
  }

  #watch(folder: string): FSWatcher | undefined {
    const recursive = !WATCHES_EACH_FOLDER && !this.#search.only
    if (recursive && folder !== this.#search.root) return undefined
    try {
      const watcher = watch(folder, { recursive, persistent: false }, (event, name) => {
        if (name) this.#changed(join(folder, name), event === 'rename')
      })
      this.#unwatched.delete(folder)
      return watcher.on('error', ignore)
    } catch {
      this.#unwatched.set(folder, statOf(folder)?.mtimeMs ?? 0)
      return undefined
    }
  }

  #changed(path: string, isNewOrGone: boolean): void {
    if (!this.#folders.has(dirname(path))) return
    if (this.found.has(path)) this.#tell()
    if (!isNewOrGone) return
    this.found.delete(path)
    if (this.#folders.has(path)) {
      for (const folder of this.#folders.keys()) if (isWithin(path, folder)) this.#forgetWatcher(folder)
      for (const each of this.found) if (isWithin(path, each)) this.found.delete(each)
    }
    const stats = statOf(path)
    if (stats) this.#note(path, basename(path), basename(dirname(path)), stats.isDirectory())
  }

  #forgetWatcher(folder: string): void {
    this.#folders.get(folder)?.close()
    this.#folders.delete(folder)
    this.#unwatched.delete(folder)
  }

  #tell(): void {
    for (const listener of this.listeners) listener()
  }
}

/** The search for what a rule names, from the nearest folder that exists. */
export function searchFor(set: PathSet): Search {
  if (set.glob !== undefined && statOf(set.base)?.isDirectory()) return { root: set.base, secrets: false, sets: [set] }
  let root = dirname(set.base)
  while (root !== dirname(root) && !statOf(root)?.isDirectory()) root = dirname(root)
  // When the next folder on the way appears, this finds it, and the question is put again from there.
  const next = join(root, relative(root, set.base).split(sep)[0] ?? '')
  return { root, only: [], secrets: false, sets: [{ base: next }] }
}
