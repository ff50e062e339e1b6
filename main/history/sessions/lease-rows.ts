import { WeftError } from '../../../common/errors.ts'
import type { Sql } from '../../storage/database.ts'
import { isAlive, ownIdentity, type ProcessIdentity } from '../../processes/index.ts'
import { headOf } from '../journal/head.ts'
import { closeInterruptedTurn } from '../journal/interrupted-turn.ts'
import { settleNotes } from './note-rows.ts'
import { markChanged, selectSessions, updateSession } from './session-rows.ts'
import { abandonTurns, setKilled } from './turn-rows.ts'

export interface Lease extends ProcessIdentity {
  readonly sessionId: string
}

const SELECT = 'SELECT session_id AS sessionId, pid, started FROM leases'

const isOwn = ({ pid, started }: Lease): boolean => pid === process.pid && started === ownIdentity().started

export const leaseOf = (sql: Sql, sessionId: string): Lease | undefined =>
  sql.get(`${SELECT} WHERE session_id = ?`, sessionId)

export const foreignLeases = (sql: Sql): Lease[] => sql.all<Lease>(SELECT).filter((lease) => !isOwn(lease))

/** Leaves a session that nobody is writing to with no open turn, and its queue on hold. */
function settle(sql: Sql, sessionId: string): void {
  const { openTurn, itemCount } = headOf(sql, sessionId)
  const answered = openTurn === null || itemCount > openTurn + 1
  abandonTurns(sql, sessionId, answered)
  if (openTurn === null) return
  closeInterruptedTurn(sql, sessionId)
  if (selectSessions(sql, 'id = ?', sessionId).length === 0) return
  updateSession(sql, sessionId, { outcome: 'interrupted' })
  settleNotes(sql, sessionId, answered)
  setKilled(sql, sessionId, answered)
}

/** Takes the lease, from a dead process if need be. Throws while another live process holds it. */
export function takeLease(sql: Sql, sessionId: string): void {
  const lease = leaseOf(sql, sessionId)
  if (lease && !isOwn(lease) && isAlive(lease)) {
    throw new WeftError({
      message: `This session is running in another Weft process (pid ${lease.pid}). Wait for its turn to end, or stop it there.`,
      kind: 'elsewhere',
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

/** Only Electron's main process has a `type`. */
const ownProgram = (): string =>
  Object.hasOwn(process, 'type') ? 'the Weft app' : `weft ${process.argv[2] ?? ''}`.trim()

/** It does nothing unless this process holds the lease, and ends with the lease. */
export function setWaiting(sql: Sql, sessionId: string, waiting: boolean): void {
  const lease = leaseOf(sql, sessionId)
  if (!lease || !isOwn(lease)) return
  if (waiting) sql.run('REPLACE INTO waits VALUES (?, ?)', sessionId, `${ownProgram()} (pid ${lease.pid})`)
  else sql.run('DELETE FROM waits WHERE session_id = ?', sessionId)
  markChanged(sql, sessionId)
}

export const waitsOf = (sql: Sql): Map<string, string> =>
  new Map(
    sql
      .all<{ id: string; program: string }>('SELECT session_id AS id, program FROM waits')
      .map(({ id, program }) => [id, program]),
  )
