import { DatabaseSync } from 'node:sqlite'
import { Data, Effect, Schedule } from 'effect'
import { messageOf, WeftError } from '../../common/errors.ts'
import { isBusy } from './database-errors.ts'

export interface LockOptions {
  /** Shared holders exclude only those who want the lock for themselves. */
  readonly shared?: boolean
  readonly patienceMs?: number
}

const RETRY_MS = 10

class NotLocked extends Data.TaggedError('NotLocked')<{ cause: unknown }> {}

function lock(file: string, shared: boolean): DatabaseSync {
  const database = new DatabaseSync(`${file}.lock`)
  try {
    database.exec(`PRAGMA journal_mode = OFF; ${shared ? 'BEGIN; SELECT 1 FROM sqlite_schema' : 'BEGIN EXCLUSIVE'}`)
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
  (file: string, { shared = false, patienceMs = 10_000 }: LockOptions = {}) =>
  <A, E, R>(effect: Effect.Effect<A, E, R>): Effect.Effect<A, E | WeftError, R> =>
    Effect.acquireUseRelease(
      Effect.try({ try: () => lock(file, shared), catch: (cause) => new NotLocked({ cause }) }),
      () => effect,
      (database) => Effect.sync(() => database.close()),
    ).pipe(
      Effect.retry({
        while: (error) => error instanceof NotLocked && isBusy(error.cause),
        schedule: Schedule.jittered(Schedule.spaced(RETRY_MS)),
        times: patienceMs / RETRY_MS,
      }),
      Effect.mapError((error) =>
        error instanceof NotLocked
          ? new WeftError({ message: `${file} cannot be changed now: ${messageOf(error.cause)}` })
          : error,
      ),
    )
