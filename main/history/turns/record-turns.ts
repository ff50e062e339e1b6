import { Effect } from 'effect'
import type { Database, Sql } from '../../storage/database.ts'
import { headOf } from '../journal/head.ts'
import { readControls } from '../sessions/stored-controls.ts'
import { shareLock, withinSlice } from '../slices.ts'
import { chargeLatestTurn, recordNextTurn, setModelOfLatestTurn } from './turn-rows.ts'

/** Records the turns that have finished. The journal has neither a turn's model nor its cost, so the last gets the session's. */
export function recordTurns(sql: Sql, sessionId: string): void {
  const head = headOf(sql, sessionId)
  while (recordNextTurn(sql, head));
  sql.run('DELETE FROM turns_backlog WHERE session = ?', head.session)
  const { options = [], context } = readControls(sql, sessionId)
  const model = options.find(({ category }) => category === 'model')
  if (model?.type === 'select') {
    setModelOfLatestTurn(
      sql,
      head.session,
      model.choices.find(({ value }) => value === model.value)?.name ?? model.value,
    )
  }
  if (context?.cost) chargeLatestTurn(sql, head.session, context.cost)
}

/**
 * Sessions from before the table of turns get their rows when those are first needed. `condition` chooses among the
 * sessions, by one parameter.
 */
export const recordOldTurns = Effect.fnUntraced(function* (
  database: Database['Service'],
  condition: 'id = ?' | 'updated_at >= ?',
  value: string | number,
) {
  const next = (sql: Sql): string | undefined =>
    sql.get<{ id: string }>(`SELECT id FROM sessions JOIN turns_backlog ON session = key WHERE ${condition}`, value)?.id
  function step(sql: Sql): boolean {
    const sessionId = next(sql)
    if (sessionId !== undefined && !recordNextTurn(sql, headOf(sql, sessionId))) recordTurns(sql, sessionId)
    return sessionId !== undefined
  }
  if ((yield* database.read(next)) === undefined) return
  while (yield* database.transaction((sql) => withinSlice(() => step(sql)))) yield* shareLock
})
