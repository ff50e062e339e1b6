import { lstatSync, readdirSync, readFileSync, readlinkSync, realpathSync, statSync } from 'node:fs'
import { basename, dirname, isAbsolute, join, parse, sep } from 'node:path'

const MAX_LINKS = 40
const MAX_TEXT = 2 ** 20
const SEPARATOR = sep === '/' ? '/' : /[\\/]/

/** These systems take a name in any letter case, and Windows also by its short form, such as `ENV~1`. */
export const CASE_BLIND = process.platform === 'darwin' || process.platform === 'win32'

/** Commands on Windows run in Git's Bash, which calls `C:` `/c`. */
const withDrive = (path: string): string => (sep === '/' ? path : path.replace(/^\/([a-z])(\/|$)/i, '$1:/'))

type Entry = 'missing' | 'file' | 'folder' | { readonly link: string }

/** What cannot be looked at counts as missing. */
function orElse<T>(look: () => T, missing: T): T {
  try {
    return look()
  } catch {
    return missing
  }
}

/** Reads only a small, plain file: a project could make a name stand for a pipe, or for /dev/zero. */
export const smallText = (path: string): string | undefined =>
  orElse(() => {
    const stats = statSync(path)
    return stats.isFile() && stats.size <= MAX_TEXT ? readFileSync(path, 'utf8') : undefined
  }, undefined)

/** The file system at one moment: all that the policy reads of it, each entry once. */
export class Disk {
  /** How many names have been listed, so that the work for one request can be limited. */
  listed = 0
  readonly #entries = new Map<string, Entry>()
  readonly #spellings = new Map<string, string>()

  /** What is at a resolved path. */
  entry(path: string): Entry {
    let entry = this.#entries.get(path)
    if (entry === undefined) {
      entry = orElse((): Entry => {
        const stats = lstatSync(path, { throwIfNoEntry: false })
        if (!stats) return 'missing'
        return stats.isSymbolicLink() ? { link: readlinkSync(path) } : stats.isDirectory() ? 'folder' : 'file'
      }, 'missing')
      this.#entries.set(path, entry)
    }
    return entry
  }

  /** A resolved path that exists, as the file system itself spells it. */
  #spelled(path: string): string {
    let spelling = this.#spellings.get(path)
    if (spelling === undefined) {
      // Only the name is taken, since Windows would also turn a mapped drive into its share.
      spelling = join(dirname(path), basename(orElse(() => realpathSync.native(path), path)))
      this.#spellings.set(path, spelling)
    }
    return spelling
  }

  /**
   * Follows `path` as the system would, so `link/..` leaves the link's target. What does not exist yet is kept as
   * written, and a link to it is still followed. `onLink` gets each spelling of the path that goes through a link.
   */
  resolve(folder: string, path: string, onLink?: (spelling: string) => void): string {
    let current = ''
    let missing = false
    const rest: string[] = []
    const enter = (target: string): void => {
      const root = parse(target).root.replaceAll('/', sep)
      current = (/^[a-z]:/.test(root) ? root.toUpperCase() : root) || current
      for (const name of target.slice(root.length).split(SEPARATOR).reverse()) rest.push(name)
    }
    enter(isAbsolute(path) ? withDrive(path) : folder + sep + path)
    for (let links = 0, name = rest.pop(); name !== undefined; name = rest.pop()) {
      if (name === '' || name === '.') continue
      const next = name === '..' ? dirname(current) : current.endsWith(sep) ? current + name : current + sep + name
      // These links would be followed for Weft's own process, and not the agent's.
      if (/^\/proc\/(thread-)?self$/.test(next)) return [next, ...rest.toReversed()].join('/')
      // Nothing lies below what is missing, so a long path costs no more than a short one.
      const entry: Entry = missing && name !== '..' ? 'missing' : this.entry(next)
      missing = entry === 'missing'
      if (typeof entry === 'string') current = CASE_BLIND && !missing && name !== '..' ? this.#spelled(next) : next
      else if (++links > MAX_LINKS) current = next
      else {
        onLink?.(join(next, ...rest.toReversed()))
        enter(entry.link)
      }
    }
    return current
  }

  list(folder: string): string[] {
    const names = orElse(() => readdirSync(folder), [])
    this.listed += names.length + 1
    return names
  }

  text(path: string): string {
    return smallText(path) ?? ''
  }
}
