import { Context, Effect, Layer, type Stream } from 'effect'
import type { WeftError } from '../../common/errors.ts'
import { DataFolder } from './data-folder.ts'
import { removeBackups } from './database-backups.ts'
import { Commits } from './database-commits.ts'
import { Connection, type Sql } from './database-connection.ts'
import { explain, isBusy } from './database-errors.ts'
import { Sweeper } from './database-sweep.ts'
import { migrations } from './migrations/index.ts'

export type { Sql }

const LOCK_WAIT_MS = 10_000
const RETRY_MS = 15
/** With up to this much in use, rewriting the file takes a moment only, and makes it smaller too. */
const SMALL_FILE = 8 * 2 ** 20
const USED_SIZE = `SELECT (page_count - freelist_count) * page_size AS bytes
  FROM pragma_page_count, pragma_freelist_count, pragma_page_size`

/** Runs `work`, and waits out another process's lock without blocking this one. */
function attempt<A>(file: string, work: () => A, deadline?: number): Effect.Effect<A, WeftError> {
  return Effect.suspend(() => {
    try {
      return Effect.succeed(work())
    } catch (error) {
      const until = deadline ?? Date.now() + LOCK_WAIT_MS
      if (!isBusy(error) || Date.now() > until) return Effect.fail(explain(file, error))
      return Effect.andThen(Effect.sleep(RETRY_MS), attempt(file, work, until))
    }
  })
}

const make = Effect.fnUntraced(function* (file: string, steps: readonly string[]) {
  const sweeper = new Sweeper(file)
  yield* Effect.addFinalizer(() => Effect.sync(() => sweeper.close()))
  const connection = yield* Effect.acquireRelease(
    attempt(file, () => new Connection(file, steps)),
    (open) => Effect.sync(() => open.close()),
  )
  const commits = new Commits(connection)
  yield* Effect.addFinalizer(() => Effect.sync(() => commits.stop()))

  return Database.of({
    read: (body) => attempt(file, () => connection.within('BEGIN', body)),
    transaction: (body, ...topics) =>
      attempt(file, () => {
        const result = connection.within('BEGIN IMMEDIATE', body)
        commits.announce(topics)
        return result
      }),
    commits: (topic) => commits.listen(topic),
    scrub: (offset, record) =>
      attempt(file, () => {
        removeBackups(file)
        if (offset > 0 || (connection.get<{ bytes: number }>(USED_SIZE)?.bytes ?? 0) > SMALL_FILE) {
          sweeper.sweep(connection, offset, (next) => record(connection, next))
          return
        }
        // First too, so that a reader who is in the way does not make every retry rewrite the file.
        connection.emptyLog()
        connection.exec('VACUUM')
        connection.emptyLog()
        connection.within('BEGIN IMMEDIATE', (sql) => record(sql, undefined))
      }),
  })
})

/**
 * history.db, which several processes may share. A body runs synchronously and may be run again after a lock, so keep
 * it short and free of other effects. It may throw a WeftError.
 */
export class Database extends Context.Service<
  Database,
  {
    /** Reads from one snapshot. */
    read<A>(body: (sql: Sql) => A): Effect.Effect<A, WeftError>
    /** Writes all or nothing, then tells this process's listeners to `topics`. */
    transaction<A>(body: (sql: Sql) => A, ...topics: string[]): Effect.Effect<A, WeftError>
    /** Emits at once, then after commits on `topic` and after any commit of another process. Bursts are merged. */
    commits(topic: string): Stream.Stream<void>
    /**
     * One step of removing what is left of deleted rows from backups, the write-ahead log and unused parts of the file.
     * Start at offset 0. `record` must store the offset to go on from, or that there is none left.
     */
    scrub(offset: number, record: (sql: Sql, next: number | undefined) => void): Effect.Effect<void, WeftError>
  }
>()('weft/Database') {
  static readonly migratedBy = (steps: readonly string[]): Layer.Layer<Database, WeftError, DataFolder> =>
    Layer.effect(
      Database,
      Effect.flatMap(DataFolder, (folder) => make(folder.path('history.db'), steps)),
    )

  static readonly layer = Database.migratedBy(migrations)
}
