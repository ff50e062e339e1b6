import { Effect } from 'effect'
import { WeftError } from '../../common/errors.ts'

export const refuse = (message: string): Effect.Effect<never, WeftError> => Effect.fail(new WeftError({ message }))

/** A few names in a sentence. */
export const listed = (names: readonly string[]): string =>
  names.length > 4 ? `${names.slice(0, 3).join(', ')} and ${names.length - 3} more` : names.join(', ')

/** The start of a text, on one line. */
export function headline(text: string): string {
  const line = text.slice(0, 400).replace(/\s+/g, ' ').trim()
  return line.length > 60 ? `${line.slice(0, 59).toWellFormed()}…` : line
}

/** A sentence about some paths, or nothing when there are none. */
export const noteOn = (paths: readonly string[], say: (names: string) => string): string[] =>
  paths.length > 0 ? [say(listed(paths))] : []
