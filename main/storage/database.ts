import { Context, Effect, Layer, Queue, Stream } from 'effect'
import type { WeftError } from '../../common/errors.ts'
import { DataFolder } from './data-folder.ts'
import { removeBackups } from './database-backups.ts'
import { Connection, type Sql } from './database-connection.ts'
import { explain, isBusy } from './database-errors.ts'
import { migrations } from './migrations/index.ts'

export type { Sql }

const LOCK_WAIT_MS = 10_000
const RETRY_MS = 15
/** Other processes' commits are looked for often while they keep coming, and rarely otherwise. */
const POLL_MS = { busy: 25, idle: 250 }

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
  const listeners = new Set<{ readonly topic: string; wake(): void }>()

  let poller: NodeJS.Timeout | undefined
  let seenVersion: number | undefined
  const dataVersion = (): number | undefined => {
    try {
      return connection.get<{ data_version: number }>('PRAGMA data_version')?.data_version
    } catch {
      // Wakes the listeners, whose own reads will report the failure.
      return undefined
    }
  }
  const poll = (delay: number): void => {
    poller = setTimeout(() => {
      const version = dataVersion()
      const changed = version !== seenVersion
      seenVersion = version
      poll(changed ? POLL_MS.busy : Math.min(delay * 1.5, POLL_MS.idle))
      if (changed) for (const listener of listeners) listener.wake()
    }, delay).unref()
  }
  yield* Effect.addFinalizer(() => Effect.sync(() => clearTimeout(poller)))

  const commits = (topic: string): Stream.Stream<void> =>
    Stream.callback<void>(
      (queue) => {
        const listener = { topic, wake: () => void Queue.offerUnsafe(queue, undefined) }
        return Effect.acquireRelease(
          Effect.sync(() => {
            if (listeners.add(listener).size === 1) {
              seenVersion = dataVersion()
              poll(POLL_MS.idle)
            }
            listener.wake()
          }),
          () =>
            Effect.sync(() => {
              listeners.delete(listener)
              if (listeners.size === 0) clearTimeout(poller)
            }),
        )
      },
      { bufferSize: 1, strategy: 'sliding' },
    )

  return Database.of({
    read: (body) => attempt(file, () => connection.within('BEGIN', body)),
    transaction: (body, ...topics) =>
      attempt(file, () => {
        const result = connection.within('BEGIN IMMEDIATE', body)
        for (const listener of listeners) if (topics.includes(listener.topic)) listener.wake()
        return result
      }),
    commits,
    scrub: attempt(file, () => {
      removeBackups(file)
      connection.exec('PRAGMA incremental_vacuum')
      const result = connection.get<{ busy: number }>('PRAGMA wal_checkpoint(TRUNCATE)')
      if (result?.busy) throw Object.assign(new Error('A reader is keeping the write-ahead log open.'), { errcode: 5 })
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
    /** Removes the copies of deleted rows that remain in the write-ahead log and in backups. */
    readonly scrub: Effect.Effect<void, WeftError>
  }
>()('weft/Database') {
  static readonly migratedBy = (steps: readonly string[]): Layer.Layer<Database, WeftError, DataFolder> =>
    Layer.effect(
      Database,
      DataFolder.use((folder) => make(folder.path('history.db'), steps)),
    )

  static readonly layer = Database.migratedBy(migrations)
}
