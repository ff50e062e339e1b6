import { isAlive, ownIdentity } from '../processes/index.ts'
import type { Sql } from '../storage/database.ts'

export const DELEGATION_TOPIC = 'delegation'

/** A task that an agent has started. `child` and `parent` are sessions. */
export interface Delegation {
  readonly task: string
  readonly child: string
  readonly parent: string
  /** The process that sees the child's work through, until that has ended or is stopped. */
  readonly minder: string | null
}

const SELECT = 'SELECT task, child, parent, minder FROM delegations'

export const delegationsOf = (sql: Sql, parent: string): Delegation[] =>
  sql.all(`${SELECT} WHERE parent = ? ORDER BY rowid`, parent)

export const isAtWork = (sql: Sql, child: string): boolean =>
  sql.get(`${SELECT} WHERE child = ? AND minder IS NOT NULL`, child) !== undefined

export function addDelegation(sql: Sql, { task, child, parent }: Omit<Delegation, 'minder'>): void {
  sql.run('INSERT INTO delegations (task, child, parent) VALUES (?, ?, ?)', task, child, parent)
}

export function setAtWork(sql: Sql, child: string, atWork: boolean): void {
  sql.run('UPDATE delegations SET minder = ? WHERE child = ?', atWork ? JSON.stringify(ownIdentity()) : null, child)
}

/** The work whose process has ended, once its open turn has been closed: that of one parent, or all. */
export const abandoned = (sql: Sql, parent?: string): Delegation[] =>
  sql
    .all<Delegation & { minder: string }>(
      `${SELECT} WHERE minder IS NOT NULL AND minder != ?1 AND child NOT IN (SELECT session_id FROM leases)
       AND iif(?2 IS NULL, parent NOT IN (SELECT session_id FROM leases), parent = ?2)`,
      JSON.stringify(ownIdentity()),
      parent ?? null,
    )
    .filter(({ minder }) => !isAlive(JSON.parse(minder)))
