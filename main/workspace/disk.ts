import { lstatSync, type Stats } from 'node:fs'
import { sep } from 'node:path'
import { Effect } from 'effect'
import { messageOf, WeftError } from '../../common/errors.ts'

/** File system work whose errors, which name the path and the cause, are fit to show. */
export const onDisk = <A>(work: () => A | Promise<A>): Effect.Effect<A, WeftError> =>
  Effect.tryPromise({ try: async () => work(), catch: (error) => new WeftError({ message: messageOf(error) }) })

/** What is at a path, without following a link. Nothing is at a path that cannot be reached. */
export function statOf(path: string): Stats | undefined {
  try {
    return lstatSync(path, { throwIfNoEntry: false })
  } catch {
    return undefined
  }
}

/** A relative path as git spells it. */
export const withSlashes = (path: string): string => path.replaceAll(sep, '/')

/** The folders above a git path, nearest first. */
export function* parentsOf(path: string): Generator<string> {
  for (let end = path.lastIndexOf('/'); end > 0; end = path.lastIndexOf('/', end - 1)) yield path.slice(0, end)
}
