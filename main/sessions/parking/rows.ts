import { Effect } from 'effect'
import type { WeftError } from '../../../common/errors.ts'
import { Database, type Sql } from '../../storage/database.ts'

export const PARKING_TOPIC = 'parking'

export interface Parked {
  readonly sessionId: string
  readonly reason: 'limit' | 'network'
  readonly message: string
  readonly until: number
}

/** The sessions that wait to be tried again, the soonest first. */
export const parkedSessions = (sql: Sql): Parked[] =>
  sql.all(
    `SELECT session_id AS sessionId, reason, message, until FROM parked_sessions
     WHERE until IS NOT NULL ORDER BY until`,
  )

export const timesParked = (sql: Sql, sessionId: string): number =>
  sql.get<{ times: number }>('SELECT times FROM parked_sessions WHERE session_id = ?', sessionId)?.times ?? 0

export function park(sql: Sql, { sessionId, reason, message, until }: Parked, times: number): void {
  sql.run('INSERT OR REPLACE INTO parked_sessions VALUES (?, ?, ?, ?, ?)', sessionId, reason, message, until, times)
}

/** Of all the processes that share the data folder, one gets true. */
export const claim = (sql: Sql, { sessionId, until }: Parked): boolean =>
  sql.run('UPDATE parked_sessions SET until = NULL WHERE session_id = ? AND until = ?', sessionId, until).changes > 0

/** The session, or with none every session, no longer goes on by itself. */
export const unpark = Effect.fnUntraced(function* (sessionId?: string): Effect.fn.Return<void, WeftError, Database> {
  const database = yield* Database
  const [which, id] = ['FROM parked_sessions WHERE ?1 IS NULL OR session_id = ?1', sessionId ?? null]
  // Nearly every turn asks for this, and nearly none has a row.
  if (yield* database.read((sql) => sql.get(`SELECT 1 ${which}`, id))) {
    yield* database.transaction((sql) => sql.run(`DELETE ${which}`, id), PARKING_TOPIC)
  }
})
