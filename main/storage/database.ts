import { statSync } from 'node:fs'
import { Context, Effect, Latch, Layer, type Stream } from 'effect'
import type { WeftError } from '../../common/errors.ts'
import { DataFolder } from './data-folder.ts'
import { removeBackups } from './database-backups.ts'
import { Commits } from './database-commits.ts'
import { vacuumElsewhere } from './database-compaction.ts'
import { Connection, type Sql } from './database-connection.ts'
import { explain, isBusy } from './database-errors.ts'
import { migrations } from './migrations/index.ts'

export type { Sql }

const LOCK_WAIT_MS = 10_000
const RETRY_MS = 15
/** Up to this size, rewriting the file takes a moment only. */
const SMALL_FILE = 24 * 2 ** 20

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
  const connection = yield* Effect.acquireRelease(
    attempt(file, () => new Connection(file, steps)),
    (open) => Effect.sync(() => open.close()),
  )
  const commits = new Commits(connection)
  yield* Effect.addFinalizer(() => Effect.sync(() => commits.stop()))
  const writeWanted = Latch.makeUnsafe()

  return Database.of({
    read: (body) => attempt(file, () => connection.within('BEGIN', body)),
    transaction: (body, ...topics) =>
      attempt(file, () => {
        writeWanted.openUnsafe()
        const result = connection.within('BEGIN IMMEDIATE', body)
        commits.announce(topics)
        return result
      }),
    commits: (topic) => commits.listen(topic),
    scrub: Effect.fnUntraced(function* (effort) {
      let rewritten = yield* attempt(file, () => {
        removeBackups(file)
        const small = statSync(file).size <= SMALL_FILE
        if (small) connection.exec('VACUUM')
        return small
      })
      if (!rewritten && effort === 'thorough') {
        writeWanted.closeUnsafe()
        rewritten = yield* Effect.raceFirst(Effect.as(vacuumElsewhere(file), true), Effect.as(writeWanted.await, false))
      }
      yield* attempt(file, () => connection.emptyLog())
      return rewritten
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
     * Removes what is left of deleted rows from backups and the write-ahead log. SQLite zeroes a deleted row, but not
     * the copies that it left in pages' free space when it moved the row earlier: only rewriting the file does. A
     * large file is rewritten only when `thorough`, and that gives way to any write. Tells whether it was rewritten.
     */
    scrub(effort: 'quick' | 'thorough'): Effect.Effect<boolean, WeftError>
  }
>()('weft/Database') {
  static readonly migratedBy = (steps: readonly string[]): Layer.Layer<Database, WeftError, DataFolder> =>
    Layer.effect(
      Database,
      Effect.flatMap(DataFolder, (folder) => make(folder.path('history.db'), steps)),
    )

  static readonly layer = Database.migratedBy(migrations)
}
