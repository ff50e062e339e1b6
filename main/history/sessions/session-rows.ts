import { oneLine } from '../../../common/one-line.ts'
import { searchable } from '../../../common/search-text.ts'
import type { SessionRecord } from '../../../common/sessions.ts'
import type { Sql } from '../../storage/database.ts'
import { noSuchSession } from '../journal/head.ts'

export const SESSIONS_TOPIC = 'sessions'

interface SessionRow {
  readonly id: string
  readonly agent: string
  readonly project: string
  readonly group: string | null
  readonly updatedAt: number
  readonly pinned: number
  readonly archived: number
  readonly title: string
  readonly rest: string
}

const toRecord = ({ group, pinned, archived, rest, ...columns }: SessionRow): SessionRecord => ({
  ...JSON.parse(rest),
  ...columns,
  ...(group !== null && { group }),
  pinned: pinned === 1,
  archived: archived === 1,
})

/** The visible sessions that `clause`, which continues a WHERE, selects. */
export const selectSessions = (sql: Sql, clause: string, ...params: (string | number | null)[]): SessionRecord[] =>
  sql
    .all<SessionRow>(
      `SELECT id, agent, project, "group", updated_at AS updatedAt, pinned, archived, title, rest
       FROM sessions WHERE NOT hidden AND ${clause}`,
      ...params,
    )
    .map(toRecord)

export function getSession(sql: Sql, id: string): SessionRecord {
  const [record] = selectSessions(sql, 'id = ?', id)
  if (!record) throw noSuchSession(id)
  return record
}

/** Puts the session at the end of the list of changes that every process follows. */
export function markChanged(sql: Sql, id: string): void {
  sql.run('REPLACE INTO session_changes (id) VALUES (?)', id)
}

const COLUMNS = 'agent, project, "group", updated_at, pinned, archived, title, plain_title, rest'

function valuesOf(record: SessionRecord): (string | number | null)[] {
  const { id, agent, project, group = null, updatedAt, pinned, archived, title, ...rest } = record
  const plain = searchable(title)
  return [agent, project, group, updatedAt, Number(pinned), Number(archived), title, plain, JSON.stringify(rest), id]
}

export function addHiddenSession(sql: Sql, record: SessionRecord): void {
  const added = sql.run(
    `INSERT INTO sessions (hidden, ${COLUMNS}, id) VALUES (1, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`,
    ...valuesOf({ ...record, title: sql.blank(record.title) }),
  )
  sql.run('INSERT INTO journals (session) VALUES (?)', added.lastInsertRowid)
}

export function setHidden(sql: Sql, id: string, hidden: boolean): void {
  sql.run('UPDATE sessions SET hidden = ? WHERE id = ?', Number(hidden), id)
  markChanged(sql, id)
}

export type SessionPatch = Partial<SessionRecord> | ((record: SessionRecord) => Partial<SessionRecord>)

export function updateSession(sql: Sql, id: string, patch: SessionPatch): SessionRecord {
  const before = getSession(sql, id)
  const { title, ...changes } = typeof patch === 'function' ? patch(before) : patch
  // Blanked before it is shortened, which could leave half a key.
  const record = { ...before, ...changes, id, title: title === undefined ? before.title : oneLine(sql.blank(title)) }
  sql.run(`UPDATE sessions SET (${COLUMNS}) = (?, ?, ?, ?, ?, ?, ?, ?, ?) WHERE id = ?`, ...valuesOf(record))
  markChanged(sql, id)
  return record
}

export const latestRevision = (sql: Sql): number =>
  sql.get<{ latest: number | null }>('SELECT max(revision) AS latest FROM session_changes')?.latest ?? 0
