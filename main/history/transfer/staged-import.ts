import { Effect, Exit, Stream } from 'effect'
import type { WeftError } from '../../../common/errors.ts'
import type { SessionRecord } from '../../../common/sessions.ts'
import type { Entry } from '../../../common/transcript/index.ts'
import { Database, type Sql } from '../../storage/database.ts'
import { Journal } from '../journal/journal.ts'
import { erase } from '../sessions/erase.ts'
import { dropLease, takeLease } from '../sessions/lease-rows.ts'
import { addHiddenSession, SESSIONS_TOPIC, setHidden, updateSession } from '../sessions/session-rows.ts'

interface Hooks {
  /** Runs in the transaction that creates the session, and may call the import off. */
  readonly claim?: (sql: Sql) => boolean
  /** Runs in the transaction that reveals it. */
  readonly finish: (sql: Sql) => void
}

/**
 * Adds a session whole or not at all. It stays hidden while its entries are written, and is erased
 * if that fails, or by the next process if this one dies. Gives false when it was called off.
 */
export const stagedImport = Effect.fnUntraced(function* (
  record: SessionRecord,
  batches: Stream.Stream<readonly Entry[], WeftError>,
  { claim = () => true, finish }: Hooks,
) {
  const database = yield* Database
  const journal = yield* Journal
  const { id } = record
  const stage = database.transaction((sql) => {
    addHiddenSession(sql, record)
    const claimed = claim(sql)
    if (claimed) takeLease(sql, id)
    else sql.run('DELETE FROM sessions WHERE id = ?', id)
    return claimed
  })
  const fill = Effect.gen(function* () {
    let outcome: string | undefined
    yield* Stream.runForEach(batches, (batch) => {
      for (const { part } of batch) if (part.type === 'finish') outcome = part.finishReason
      return journal.append(id, batch)
    })
    yield* database.transaction((sql) => {
      setHidden(sql, id, false)
      finish(sql)
      updateSession(sql, id, { outcome })
      dropLease(sql, id)
    }, SESSIONS_TOPIC)
  })
  return yield* Effect.acquireUseRelease(
    stage,
    (claimed) => (claimed ? Effect.as(fill, true) : Effect.succeed(false)),
    (claimed, exit) => (!claimed || Exit.isSuccess(exit) ? Effect.void : Effect.ignore(erase(database, id))),
  )
})
