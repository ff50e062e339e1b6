import { accessSync, constants, existsSync, readdirSync } from 'node:fs'
import { join, relative } from 'node:path'
import { Effect } from 'effect'
import { WeftError } from '../../../common/errors.ts'
import { isSecretFile } from '../../../common/secret-files.ts'
import { FILE_SIZE_LIMIT, isMisspelt, onDisk, parentsOf, statOf, withSlashes } from '../disk.ts'
import { fieldsOf } from '../git/run.ts'
import type { Site } from './store.ts'
import type { Tracker } from './tracker.ts'

const NEW_BYTES_LIMIT = 2 * 2 ** 30
const NEW_FILES_LIMIT = 250_000
const FILES_PER_SLICE = 1000

export const isCoverable = (path: string, size: number): boolean =>
  size <= FILE_SIZE_LIMIT && !isMisspelt(path) && !isSecretFile(path)

const isReadable = (path: string): boolean => {
  try {
    accessSync(path, constants.R_OK)
    return true
  } catch {
    return false
  }
}

/** How a work tree differs from its tracker's index. */
export interface Status {
  /** The index itself is ahead of the latest snapshot. */
  readonly staged: boolean
  readonly deleted: readonly string[]
  readonly modified: readonly string[]
  /** A repository is one entry. */
  readonly untracked: readonly string[]
  /** A folder is one entry, with a final slash. */
  readonly ignored: readonly string[]
}

export const statusOf = Effect.fnUntraced(function* (tracker: Tracker) {
  const { root, dataFolder } = tracker.site
  const args = ['status', '--porcelain', '-z', '--no-renames', '--untracked-files=all', '--ignored=matching']
  const output = yield* tracker.git(args, { limit: NEW_FILES_LIMIT * 200 })
  const own = `${withSlashes(relative(root, dataFolder))}/`
  const entries = fieldsOf(output).filter((entry) => !entry.startsWith(own, 3))
  if (output.cut || entries.length > NEW_FILES_LIMIT) {
    return yield* new WeftError({
      message: `${root} has more than ${NEW_FILES_LIMIT} new files that git does not ignore.`,
    })
  }
  const marked = (code: RegExp): string[] => entries.filter((entry) => code.test(entry)).map((entry) => entry.slice(3))
  const status: Status = {
    staged: entries.some((entry) => /^[A-Z]/.test(entry)),
    deleted: marked(/^.D/),
    modified: marked(/^.[AMT]/),
    untracked: marked(/^\?/).map((path) => path.replace(/\/$/, '')),
    ignored: marked(/^!/),
  }
  return status
})

/** New and changed paths, sorted by what a snapshot must do with them. */
export type Survey = Record<'fresh' | 'uncovered' | 'repositories', string[]>

export const survey = Effect.fnUntraced(function* ({ root }: Site, paths: readonly string[]) {
  const found: Survey = { fresh: [], uncovered: [], repositories: [] }
  let bytes = 0
  const examine = (path: string): void => {
    const file = join(root, path)
    const stats = statOf(file)
    if (stats?.isDirectory()) {
      if (existsSync(join(file, '.git'))) found.repositories.push(path)
    } else if (stats?.isSymbolicLink() || (stats?.isFile() && isCoverable(path, stats.size) && isReadable(file))) {
      found.fresh.push(path)
      bytes += stats.size
    } else if (stats || isMisspelt(path)) found.uncovered.push(path)
  }
  for (let start = 0; start < paths.length; start += FILES_PER_SLICE) {
    if (start > 0) yield* Effect.sleep(1)
    yield* onDisk(() => paths.slice(start, start + FILES_PER_SLICE).forEach(examine))
  }
  if (bytes <= NEW_BYTES_LIMIT) return found
  return yield* new WeftError({ message: `${root} has more than 2 GB of new files that git does not ignore.` })
})

/** Those of the user's tracked files that the tracker still takes for ignored. */
export function overlooked({ root }: Site, forced: readonly string[], { ignored }: Status): string[] {
  const listed = new Set(ignored)
  return forced.filter((path) => {
    const parents = [...parentsOf(path)]
    if (!listed.has(path) && !parents.some((parent) => listed.has(`${parent}/`))) return false
    // The user's index may still name files in a folder that has become a link.
    return parents.every((parent) => statOf(join(root, parent))?.isDirectory())
  })
}

/** Submodules that are not checked out. Checking one out is no change to the project. */
export const emptyFolders = ({ root }: Site, paths: readonly string[]): string[] =>
  paths
    .filter((path) => statOf(join(root, path))?.isDirectory() && readdirSync(join(root, path)).length === 0)
    .map((path) => `${path}/`)
