import type { HistoryFilter, ListedSession } from '../../../common/history.ts'
import { searchable, termsOf } from '../../../common/search-text.ts'
import type { Sql } from '../../storage/database.ts'
import { selectSessions } from './session-rows.ts'

/** The part of a filter that is about the session and not about time, as a condition on parameters 1 to 4. */
export const SESSION_FILTER = `(?1 IS NULL OR agent = ?1) AND (?2 IS NULL OR project = ?2)
  AND (?3 IS NULL OR pinned = ?3) AND (?4 IS NULL OR archived = ?4)`

const flag = (value: boolean | undefined): number | null => (value === undefined ? null : Number(value))

export const filterParams = ({ agent, project, pinned, archived }: HistoryFilter): (string | number | null)[] => [
  agent ?? null,
  project ?? null,
  flag(pinned),
  flag(archived),
]

export interface ListRequest {
  readonly filter: HistoryFilter
  readonly title?: string | undefined
  readonly limit: number
}

export const listSessions = (sql: Sql, { filter, title = '', limit }: ListRequest): ListedSession[] =>
  selectSessions(
    sql,
    `${SESSION_FILTER} AND updated_at >= ?5 AND updated_at < ?6 
     AND (?7 = '[]' OR NOT EXISTS (SELECT 1 FROM json_each(?7) WHERE NOT instr(plain_title, value)))
     ORDER BY updated_at DESC, key DESC LIMIT ?8`,
    ...filterParams(filter),
    filter.from ?? 0,
    filter.to ?? Number.MAX_SAFE_INTEGER,
    JSON.stringify(termsOf(title).map(searchable)),
    limit,
  ).map(({ choices: _choices, ...listed }) => listed)

export function facets(sql: Sql): { agents: string[]; projects: string[] } {
  const pairs = sql.all<{ agent: string; project: string }>(
    'SELECT agent, project FROM sessions WHERE NOT hidden GROUP BY agent, project ORDER BY max(updated_at) DESC',
  )
  return {
    agents: [...new Set(pairs.map(({ agent }) => agent))],
    projects: [...new Set(pairs.map(({ project }) => project))],
  }
}
