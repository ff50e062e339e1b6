import { Context, Effect, Layer, type Stream } from 'effect'
import type { WeftError } from '../../common/errors.ts'
import { Blanking } from './blanking.ts'
import { DataFolder } from './data-folder.ts'
import { removeBackups } from './database-backups.ts'
import { Commits } from './database-commits.ts'
import { Connection, type Sql } from './database-connection.ts'
import { explain, isBusy } from './database-errors.ts'
import { askToGiveWay, rewrite, type RunNode } from './database-rewrite.ts'
import { migrations } from './migrations/index.ts'

export type { Sql }

const LOCK_WAIT_MS = 10_000
/** How long a write waits for a rewrite of the file before it has that stopped. */
const PATIENCE_MS = 2000
const RETRY_MS = 15
/** With up to this much in use, rewriting the file takes a moment only, and needs no process of its own. */
const SMALL_FILE = 8 * 2 ** 20
const USED_SIZE = `SELECT (page_count - freelist_count) * page_size AS bytes
  FROM pragma_page_count, pragma_freelist_count, pragma_page_size`

/** Runs `work`, and waits out another process's lock without blocking this one. */
function attempt<A>(file: string, work: () => A, whenLate?: () => void, since?: number): Effect.Effect<A, WeftError> {
  return Effect.suspend(() => {
    try {
      return Effect.succeed(work())
    } catch (error) {
      const start = since ?? Date.now()
      const waited = Date.now() - start
      if (!isBusy(error) || waited > LOCK_WAIT_MS) return Effect.fail(explain(file, error))
      if (waited > PATIENCE_MS) whenLate?.()
      return Effect.andThen(Effect.sleep(RETRY_MS), attempt(file, work, whenLate, start))
    }
  })
}

const make = Effect.fnUntraced(function* (file: string, steps: readonly string[]) {
  const blank = yield* Blanking
  const connection = yield* Effect.acquireRelease(
    attempt(file, () => new Connection(file, steps, blank)),
    (open) => Effect.sync(() => open.close()),
  )
  const commits = new Commits(connection)
  yield* Effect.addFinalizer(() => Effect.sync(() => commits.stop()))
  const emptyLog = attempt(file, () => connection.emptyLog())

  return Database.of({
    read: (body) => attempt(file, () => connection.within('BEGIN', body)),
    transaction: (body, ...topics) =>
      attempt(
        file,
        () => {
          const result = connection.within('BEGIN IMMEDIATE', body)
          commits.announce(topics)
          return result
        },
        () => askToGiveWay(file),
      ),
    commits: (topic) => commits.listen(topic),
    dropCopies: Effect.andThen(
      attempt(file, () => removeBackups(file)),
      emptyLog,
    ),
    rewrite: Effect.fnUntraced(function* (runNode) {
      const bytes = yield* attempt(file, () => connection.get<{ bytes: number }>(USED_SIZE)?.bytes ?? 0)
      yield* bytes > SMALL_FILE ? rewrite(file, bytes, runNode) : attempt(file, () => connection.exec('VACUUM'))
      yield* emptyLog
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
    /** Removes the backups and empties the write-ahead log, which both hold deleted rows. */
    readonly dropCopies: Effect.Effect<void, WeftError>
    /**
     * Writes the file anew. SQLite zeroes a deleted row, but not the copies that it left in pages' unused space when it
     * moved the row earlier, and has no other way to be rid of those. It fails rather than keep a write waiting for long.
     */
    rewrite(runNode: RunNode): Effect.Effect<void, WeftError>
  }
>()('weft/Database') {
  static readonly migratedBy = (steps: readonly string[]): Layer.Layer<Database, WeftError, DataFolder> =>
    Layer.effect(
      Database,
      Effect.flatMap(DataFolder, (folder) => make(folder.path('history.db'), steps)),
    )

  static readonly layer = Database.migratedBy(migrations)
}
