// Only the holder of a session's lease queues, starts or ends its turns. When the lease changes hands, the turns that
// were running end and those that had not run are held.
import { type Failure, type PromptBlock, textOf } from '../../../common/transcript/index.ts'
import type { QueuedPrompt, TurnResult, TurnState } from '../../../common/turns.ts'
import type { Sql } from '../../storage/database.ts'
import { addNote } from './note-rows.ts'

const PREVIEW_LENGTH = 300

export interface Prompt {
  readonly blocks: readonly PromptBlock[]
  /** Weft wrote it. */
  readonly automatic: boolean
}

export interface Turn extends Prompt {
  readonly id: string
}

function selectTurns(sql: Sql, clause: string, sessionId: string, ...params: string[]): Turn[] {
  return sql
    .all<{ id: string; automatic: number; blocks: string }>(
      `SELECT id, automatic, blocks FROM turn_states WHERE session_id = ? AND ${clause}`,
      sessionId,
      ...params,
    )
    .map(({ id, automatic, blocks }) => ({ id, automatic: automatic === 1, blocks: JSON.parse(blocks) }))
}

const nameOf = (block: PromptBlock): string =>
  block.type === 'resource' ? block.resource.uri : ('uri' in block && block.uri) || block.type

const previewOf = (blocks: readonly PromptBlock[]): string =>
  (textOf(blocks) || blocks.map((block) => nameOf(block).split('/').at(-1)).join(', ')).slice(0, PREVIEW_LENGTH)

export function addTurn(sql: Sql, sessionId: string, { id, automatic, ...turn }: Turn, urgent = false): void {
  const blocks = sql.blank(turn.blocks)
  sql.run(
    `INSERT INTO turn_states (id, session_id, state, automatic, urgent, preview, blocks) VALUES (?, ?, 'queued', ?, ?, ?, ?)`,
    id,
    sessionId,
    Number(automatic),
    Number(urgent),
    previewOf(blocks),
    JSON.stringify(blocks),
  )
}

export const queueOf = (sql: Sql, sessionId: string): QueuedPrompt[] =>
  sql.all(
    `SELECT id, state, preview FROM turn_states WHERE session_id = ? AND state IN ('queued', 'held', 'starting')
     ORDER BY urgent DESC, key`,
    sessionId,
  )

export function setTurnState(sql: Sql, turnId: string, state: TurnState, result?: TurnResult): void {
  sql.run(
    'UPDATE turn_states SET state = ?, result = ? WHERE id = ?',
    state,
    result ? JSON.stringify(sql.blank(result)) : null,
    turnId,
  )
}

/** Marks the next turn as starting, so that it can no longer be removed, and gives it. */
export function takeTurn(sql: Sql, sessionId: string, which: 'next' | 'urgent'): Turn | undefined {
  const only = which === 'urgent' ? 'AND urgent' : ''
  const [turn] = selectTurns(sql, `state = 'queued' ${only} ORDER BY urgent DESC, key LIMIT 1`, sessionId)
  if (turn) setTurnState(sql, turn.id, 'starting')
  return turn
}

export const hasUrgentTurn = (sql: Sql, sessionId: string): boolean =>
  sql.get(`SELECT 1 FROM turn_states WHERE session_id = ? AND state = 'queued' AND urgent`, sessionId) !== undefined

export function makeUrgent(sql: Sql, sessionId: string, turnId: string): void {
  sql.run(
    `UPDATE turn_states SET state = 'queued', urgent = 1, result = NULL
     WHERE session_id = ? AND id = ? AND state IN ('queued', 'held')`,
    sessionId,
    turnId,
  )
}

/** Gives the turn, unless it has started meanwhile. */
export function removeTurn(sql: Sql, sessionId: string, turnId: string): Turn | undefined {
  const [turn] = selectTurns(sql, `id = ? AND state IN ('queued', 'held')`, sessionId, turnId)
  if (turn) sql.run('DELETE FROM turn_states WHERE id = ?', turnId)
  return turn
}

/** What Weft had for the running turn becomes a note instead, so that it reaches the agent with whatever comes next. */
export function holdQueue(sql: Sql, sessionId: string): void {
  for (const { id, blocks } of selectTurns(sql, `state = 'queued' AND urgent AND automatic`, sessionId)) {
    addNote(sql, sessionId, { kind: 'fact', text: textOf(blocks) })
    sql.run('DELETE FROM turn_states WHERE id = ?', id)
  }
  sql.run(`UPDATE turn_states SET state = 'held', urgent = 0 WHERE session_id = ? AND state = 'queued'`, sessionId)
}

/** It does nothing once the turn is running, or has been held already. */
export function holdStarting(sql: Sql, turnId: string, failure: Failure): void {
  if (sql.get(`SELECT 1 FROM turn_states WHERE id = ? AND state = 'starting'`, turnId))
    setTurnState(sql, turnId, 'held', { outcome: 'held', failure })
}

export function resumeQueue(sql: Sql, sessionId: string): void {
  sql.run(`UPDATE turn_states SET state = 'queued', result = NULL WHERE session_id = ? AND state = 'held'`, sessionId)
}

/** Several turns are running when one was sent into another, or goes on from it. They share a result. Gives their ids. */
export function endTurns(sql: Sql, sessionId: string, result: TurnResult): string[] {
  return sql
    .all<{ id: string }>(
      `UPDATE turn_states SET state = 'ended', result = ?1, preview = NULL, blocks = iif(?1 ->> 'refused', blocks, NULL)
       WHERE session_id = ?2 AND state = 'running' RETURNING id`,
      JSON.stringify(sql.blank(result)),
      sessionId,
    )
    .map(({ id }) => id)
}

/** For when the lease changes hands. */
export function abandonTurns(sql: Sql, sessionId: string, answered: boolean): void {
  endTurns(sql, sessionId, { outcome: 'interrupted', refused: !answered })
  sql.run(`UPDATE turn_states SET state = 'queued' WHERE session_id = ? AND state = 'starting'`, sessionId)
  holdQueue(sql, sessionId)
}

/** Forgets the prompts that the agent refused, and gives the latest. Each turn does so as it starts. */
export function takeRefused(sql: Sql, sessionId: string): Prompt | undefined {
  const refused = selectTurns(sql, `state = 'ended' AND blocks IS NOT NULL ORDER BY key`, sessionId)
  for (const { id } of refused) sql.run('UPDATE turn_states SET blocks = NULL WHERE id = ?', id)
  return refused.at(-1)
}

/** Nothing while the turn is on its way or running. */
export function resultOf(sql: Sql, turnId: string): TurnResult | undefined {
  const row = sql.get<{ state: TurnState; result: string | null }>(
    'SELECT state, result FROM turn_states WHERE id = ?',
    turnId,
  )
  if (!row) return { outcome: 'removed' }
  if (row.result !== null) return JSON.parse(row.result)
  return row.state === 'held' ? { outcome: 'held' } : undefined
}

export function lastResultOf(sql: Sql, sessionId: string): TurnResult | undefined {
  const latest = 'SELECT result FROM turn_states WHERE session_id = ? AND result IS NOT NULL ORDER BY key DESC LIMIT 1'
  const row = sql.get<{ result: string }>(latest, sessionId)
  return row && JSON.parse(row.result)
}

export function setKilled(sql: Sql, sessionId: string, killed: boolean): void {
  sql.run(killed ? 'REPLACE INTO killed_turns VALUES (?)' : 'DELETE FROM killed_turns WHERE session_id = ?', sessionId)
}

export const killedSessions = (sql: Sql): string[] =>
  sql.all<{ id: string }>('SELECT session_id AS id FROM killed_turns').map(({ id }) => id)
