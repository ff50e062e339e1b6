import { realpathSync } from 'node:fs'
import { mkdtemp, rm } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { join, sep } from 'node:path'
import { Effect } from 'effect'
import { messageOf, WeftError } from '../../common/errors.ts'

export { statOf } from '../paths.ts'

/** File system work whose errors, which name the path and the cause, are fit to show. */
export const onDisk = <A>(work: () => A | Promise<A>): Effect.Effect<A, WeftError> =>
  Effect.tryPromise({ try: async () => work(), catch: (error) => new WeftError({ message: messageOf(error) }) })

/** An empty folder that lasts as long as the scope. */
export const scratchFolder = Effect.acquireRelease(
  onDisk(() => mkdtemp(join(realpathSync(tmpdir()), 'weft-git-'))),
  (folder) => Effect.ignore(onDisk(() => rm(folder, { recursive: true, force: true, maxRetries: 3 }))),
)

/** File times come from a coarse clock, which lags by up to this. */
export const CLOCK_TICK_MS = 20

/** A name that is not UTF-8 reaches Weft with a replacement character in it, and then names no file. */
export const isMisspelt = (path: string): boolean => path.includes('\uFFFD')

/** The full path of a `name` that was read as Latin-1, which keeps every byte. */
export const exactPath = (folder: string, name: string): Buffer =>
  Buffer.concat([Buffer.from(folder + sep), Buffer.from(name, 'latin1')])

/** Such a name as the rest of Weft has it. */
export const asUtf8 = (name: string): string => Buffer.from(name, 'latin1').toString()

/** A relative path as git spells it. */
export const withSlashes = (path: string): string => path.replaceAll(sep, '/')

/** The folders above a git path, nearest first. */
export function* parentsOf(path: string): Generator<string> {
  for (let end = path.lastIndexOf('/'); end > 0; end = path.lastIndexOf('/', end - 1)) yield path.slice(0, end)
}

/** Snapshots leave out larger files, and so does Land unless git tracks them. */
export const FILE_SIZE_LIMIT = 50 * 2 ** 20
