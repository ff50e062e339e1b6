import { WeftError } from '../../../common/errors.ts'
import type { Entry, Position } from '../../../common/transcript/index.ts'
import type { Sql } from '../../storage/database.ts'

/** Where a session's journal stands. */
export interface Head extends Position {
  readonly session: number
  readonly tailSize: number
  readonly openTurn: number | null
}

export const noSuchSession = (sessionId: string): WeftError =>
  new WeftError({ message: `There is no session ${sessionId}. "weft history list" shows those that exist.` })

export function headOf(sql: Sql, sessionId: string): Head {
  const head = sql.get<Head>(
    `SELECT session, seq, item_count AS itemCount, tail_size AS tailSize, open_turn AS openTurn
     FROM sessions JOIN journals ON session = key WHERE id = ?`,
    sessionId,
  )
  if (!head) throw noSuchSession(sessionId)
  return head
}

/** The entries after `after` that have not been merged into segments. */
export const tailOf = (sql: Sql, session: number, after = 0): Entry[] =>
  sql
    .all<{ entries: string }>('SELECT entries FROM tail WHERE session = ? AND seq > ? ORDER BY seq', session, after)
    .flatMap((row): Entry[] => JSON.parse(row.entries))
    .filter(({ seq }) => seq > after)
