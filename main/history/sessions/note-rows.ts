import type { AgentNote } from '../../../common/turns.ts'
import type { Sql } from '../../storage/database.ts'

export interface StoredNote extends AgentNote {
  readonly key: number
}

export function addNote(sql: Sql, sessionId: string, { kind, text }: AgentNote): void {
  sql.run('INSERT INTO agent_notes (session_id, kind, text) VALUES (?, ?, ?)', sessionId, kind, sql.blank(text))
}

/** The notes that wait for the next prompt, with an account first. */
export const unsentNotes = (sql: Sql, sessionId: string): StoredNote[] =>
  sql.all(
    `SELECT key, kind, text FROM agent_notes WHERE session_id = ? AND NOT sent ORDER BY kind != 'account', key`,
    sessionId,
  )

export const joinNotes = (notes: readonly AgentNote[]): string | undefined =>
  notes.map(({ text }) => text).join('\n\n') || undefined

export function markNotesSent(sql: Sql, notes: readonly StoredNote[]): void {
  for (const { key } of notes) sql.run('UPDATE agent_notes SET sent = 1 WHERE key = ?', key)
}

/** At the end of a turn: notes that the agent took in are done with, and the others wait for the next prompt again. */
export function settleNotes(sql: Sql, sessionId: string, takenIn: boolean): void {
  const change = takenIn ? 'DELETE FROM agent_notes' : 'UPDATE agent_notes SET sent = 0'
  sql.run(`${change} WHERE session_id = ? AND sent`, sessionId)
}
