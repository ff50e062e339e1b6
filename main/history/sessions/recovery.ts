import { Effect, Layer } from 'effect'
import { Database } from '../../storage/database.ts'
import { isAlive } from '../../processes/index.ts'
import { journalTopic } from '../journal/journal.ts'
import { seal } from '../journal/write.ts'
import { indexBacklog } from '../search/search-index.ts'
import { shareLock } from '../slices.ts'
import { erase } from './erase.ts'
import { dropLease, foreignLeases, type Lease, leaseOf, takeLease } from './lease-rows.ts'
import { scrub } from './scrub.ts'
import { SESSIONS_TOPIC } from './session-rows.ts'

const CHECK_EVERY = '2 seconds'
const TIDY_EVERY = '30 seconds'

/** Closes the turn of a dead process. Tells whether it was importing or deleting the session instead. */
const takeOver = (database: Database['Service'], dead: Lease): ReturnType<typeof database.transaction<boolean>> =>
  database.transaction(
    (sql) => {
      const { sessionId } = dead
      // Another process may have recovered it first.
      if (leaseOf(sql, sessionId)?.started !== dead.started) return false
      takeLease(sql, sessionId)
      const hidden = sql.get('SELECT 1 FROM sessions WHERE id = ? AND hidden', sessionId) !== undefined
      if (!hidden) dropLease(sql, sessionId)
      return hidden
    },
    SESSIONS_TOPIC,
    journalTopic(dead.sessionId),
  )

/** Finishes what dead processes left: before anything is read at the start, and from then on as they die. */
export const Recovery = Layer.effectDiscard(
  Effect.gen(function* () {
    const database = yield* Database
    const scope = yield* Effect.scope
    const report = Effect.catch((error: Error) => Effect.logWarning(`Recovery has to wait: ${error.message}`))
    const recover = Effect.gen(function* () {
      for (const lease of yield* database.read(foreignLeases)) {
        if (isAlive(lease) || !(yield* takeOver(database, lease))) continue
        yield* erase(database, lease.sessionId).pipe(Effect.andThen(scrub(database)), report, Effect.forkIn(scope))
      }
    }).pipe(report)
    const tidy = Effect.gen(function* () {
      if (yield* database.read((sql) => sql.get('SELECT 1 FROM leases'))) return
      // What agents said between turns has no `finish` to seal it.
      const tails = yield* database.read((sql) => sql.all<{ session: number }>('SELECT DISTINCT session FROM tail'))
      for (const { session } of tails)
        yield* Effect.andThen(
          database.transaction((sql) => seal(sql, session)),
          shareLock,
        )
      yield* scrub(database)
    })

    yield* recover
    yield* tidy.pipe(report, Effect.delay(TIDY_EVERY), Effect.forever, Effect.forkScoped)
    yield* indexBacklog(database).pipe(Effect.andThen(scrub(database)), report, Effect.forkScoped)
    yield* recover.pipe(Effect.delay(CHECK_EVERY), Effect.forever, Effect.forkScoped)
  }),
)
