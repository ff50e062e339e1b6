import { createHash } from 'node:crypto'
import type { SessionState } from '../../../common/sessions.ts'
import type { SessionControls } from '../../../common/transcript/index.ts'
import type { Sql } from '../../storage/database.ts'
import { headOf } from '../journal/head.ts'
import { chargeLatestTurn } from '../turns/turn-rows.ts'

/** What the agent last said about a session, kept so that its pane looks the same with no agent running. */
export type StoredControls = SessionControls & Pick<SessionState, 'accepts'>

export function readControls(sql: Sql, sessionId: string): StoredControls {
  const row = sql.get<{ rest: string; commands: string | null; options: string | null }>(
    `SELECT rest, (SELECT list FROM shared_lists WHERE hash = commands) AS commands,
       (SELECT list FROM shared_lists WHERE hash = options) AS options
     FROM session_controls WHERE session_id = ?`,
    sessionId,
  )
  if (!row) return {}
  return {
    ...JSON.parse(row.rest),
    ...(row.commands !== null && { commands: JSON.parse(row.commands) }),
    ...(row.options !== null && { options: JSON.parse(row.options) }),
  }
}

function share(sql: Sql, list: readonly unknown[] | undefined): string | null {
  if (!list) return null
  const json = JSON.stringify(list)
  const hash = createHash('sha256').update(json).digest('base64url').slice(0, 22)
  sql.run('INSERT OR IGNORE INTO shared_lists VALUES (?, ?)', hash, json)
  return hash
}

export function mergeControls(sql: Sql, sessionId: string, controls: StoredControls): void {
  const { commands, options, ...rest } = sql.blank(controls)
  const stored = sql.get<{ rest: string }>('SELECT rest FROM session_controls WHERE session_id = ?', sessionId)
  sql.run(
    `INSERT INTO session_controls VALUES (?1, ?2, ?3, ?4)
     ON CONFLICT DO UPDATE SET commands = coalesce(?2, commands), options = coalesce(?3, options), rest = ?4`,
    sessionId,
    share(sql, commands),
    share(sql, options),
    JSON.stringify({ ...JSON.parse(stored?.rest ?? '{}'), ...rest }),
  )
  // A turn's cost may be stored only after its end.
  const head = rest.context?.cost && headOf(sql, sessionId)
  if (head?.openTurn === null && rest.context?.cost) chargeLatestTurn(sql, head.session, rest.context.cost)
}

export function dropUnusedLists(sql: Sql): void {
  sql.run(
    `DELETE FROM shared_lists WHERE hash NOT IN (
       SELECT coalesce(commands, '') FROM session_controls UNION ALL SELECT coalesce(options, '') FROM session_controls)`,
  )
}
