import { Effect } from 'effect'
import { messageOf, WeftError } from '../../../common/errors.ts'
import type { Boundary } from './boundary.ts'
import { bubblewrap } from './bubblewrap.ts'

/** Each path is a mount, and bubblewrap slows down with their square. */
const MAX_GRANTS = 1000

/** The words that, put before a command, run it inside a boundary. */
export function confine(boundary: Boundary, cwd: string): Effect.Effect<string[], WeftError> {
  if (boundary.grants.length > MAX_GRANTS) {
    const message = `The sandbox can protect ${MAX_GRANTS} paths, and here it would take ${boundary.grants.length}. Deny whole folders instead of the files in them.`
    return Effect.fail(new WeftError({ message }))
  }
  return Effect.tryPromise({
    try: async () =>
      process.platform === 'darwin' ? (await import('./seatbelt.ts')).seatbelt(boundary) : bubblewrap(boundary, cwd),
    catch: (error) => new WeftError({ message: `The sandbox could not be set up: ${messageOf(error)}` }),
  })
}
