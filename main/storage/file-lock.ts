import { DatabaseSync } from 'node:sqlite'
import { Effect, Schedule } from 'effect'
import { messageOf, WeftError } from '../../common/errors.ts'

function lock(file: string): DatabaseSync {
  const database = new DatabaseSync(`${file}.lock`)
  try {
    database.exec('PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE')
    return database
  } catch (error) {
    database.close()
    throw error
  }
}

/**
 * Runs an effect while no other, in any process, holds the lock of `file`. SQLite lends the lock of the operating
 * system, which dies with its process, so there is no stale lock to detect.
 */
export const withFileLock =
  (file: string) =>
  <A, E, R>(effect: Effect.Effect<A, E, R>): Effect.Effect<A, E | WeftError, R> =>
    Effect.acquireUseRelease(
      Effect.try({
        try: () => lock(file),
        catch: (error) => new WeftError({ message: `${file} cannot be changed now: ${messageOf(error)}` }),
      }).pipe(
        Effect.retry({
          while: ({ message }) => message.endsWith('database is locked'),
          schedule: Schedule.jittered(Schedule.spaced('10 millis')),
          times: 1000,
        }),
      ),
      () => effect,
      (database) => Effect.sync(() => database.close()),
    )
