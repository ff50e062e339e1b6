import { WeftError } from '../../../common/errors.ts'
import type { Sql } from '../../storage/database.ts'
import { isAlive, ownIdentity, type ProcessIdentity } from '../../processes/index.ts'
import { closeInterruptedTurn } from '../journal/interrupted-turn.ts'
import { markChanged, selectSessions, updateSession } from './session-rows.ts'

export interface Lease extends ProcessIdentity {
  readonly sessionId: string
}

const SELECT = 'SELECT session_id AS sessionId, pid, started FROM leases'

const isOwn = ({ pid, started }: Lease): boolean => pid === process.pid && started === ownIdentity().started

export const leaseOf = (sql: Sql, sessionId: string): Lease | undefined =>
  sql.get(`${SELECT} WHERE session_id = ?`, sessionId)

export const foreignLeases = (sql: Sql): Lease[] => sql.all<Lease>(SELECT).filter((lease) => !isOwn(lease))

/** Leaves the journal of a session that nobody is writing to with no open turn. */
function settle(sql: Sql, sessionId: string): void {
  if (closeInterruptedTurn(sql, sessionId) && selectSessions(sql, 'id = ?', sessionId).length > 0) {
    updateSession(sql, sessionId, { outcome: 'interrupted' })
  }
}

/** Takes the lease, from a dead process if need be. Throws while another live process holds it. */
export function takeLease(sql: Sql, sessionId: string): void {
  const lease = leaseOf(sql, sessionId)
  if (lease && !isOwn(lease) && isAlive(lease)) {
    throw new WeftError({
      message: `This session is running in another Weft process (pid ${lease.pid}). Wait for its turn to end, or stop it there.`,
    })
  }
  settle(sql, sessionId)
  const { pid, started } = ownIdentity()
  sql.run('REPLACE INTO leases VALUES (?, ?, ?)', sessionId, pid, started)
  markChanged(sql, sessionId)
}

export function dropLease(sql: Sql, sessionId: string): void {
  const lease = leaseOf(sql, sessionId)
  if (!lease || !isOwn(lease)) return
  settle(sql, sessionId)
  sql.run('DELETE FROM leases WHERE session_id = ?', sessionId)
  markChanged(sql, sessionId)
}
