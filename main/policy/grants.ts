import type { SessionGrant } from '../../common/approvals.ts'
import type { Rule } from '../../common/rules.ts'
import type { Sql } from '../storage/database.ts'

export const GRANTS_TOPIC = 'grants'

export const grantsOf = (sql: Sql, sessionId: string): Rule[] =>
  sql
    .all<{ rule: string }>('SELECT rule FROM session_grants WHERE session_id = ?', sessionId)
    .map(({ rule }) => JSON.parse(rule) as Rule)

export function addGrants(sql: Sql, sessionId: string, rules: readonly Rule[]): void {
  for (const rule of rules)
    sql.run('INSERT OR IGNORE INTO session_grants (session_id, rule) VALUES (?, ?)', sessionId, JSON.stringify(rule))
}

export const allGrants = (sql: Sql): SessionGrant[] =>
  sql
    .all<Omit<SessionGrant, 'rule'> & { rule: string }>(
      `SELECT session_grants.id, session_id AS sessionId, title AS sessionTitle, rule
         FROM session_grants JOIN sessions ON sessions.id = session_id WHERE NOT hidden ORDER BY session_grants.id DESC`,
    )
    .map((grant) => ({ ...grant, rule: JSON.parse(grant.rule) as Rule }))

export const revokeGrant = (sql: Sql, id: number): void => void sql.run('DELETE FROM session_grants WHERE id = ?', id)
