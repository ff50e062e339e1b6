import type { Sql } from '../storage/database.ts'
import type { Hashes } from './align.ts'
import type { Evidence } from './evidence.ts'

/** Neighbouring lines that one call wrote. `start` counts from 0. */
export interface Stretch extends Evidence {
  readonly start: number
  count: number
}

/** A file as a turn left it. */
export interface WrittenFile {
  readonly path: string
  readonly lines: Hashes
  readonly stretches: readonly Stretch[]
}

export interface PendingTurn {
  readonly id: number
  readonly sessionId: string
  readonly origin: string
  readonly root: string
  readonly promptItem: number
  readonly startedAt: number
  readonly endedAt: number
  readonly before: string
  readonly after: string
  readonly head: string | null
}

/** What became of the work tree in which a turn ran. `seen` is work that git shows in the target, not put there by Weft. */
export type Fate = 'own folder' | 'delivered' | 'seen' | 'open' | 'discarded'

export interface Writing extends WrittenFile {
  readonly turn: number
  readonly sessionId: string
  readonly agent: string
  readonly root: string
  readonly promptItem: number
  readonly at: number
  readonly fate: Fate
}

export const pendingTurns = (sql: Sql, origin?: string): PendingTurn[] =>
  sql.all(
    `SELECT id, session_id AS sessionId, origin, root, item AS promptItem, started_at AS startedAt, ended_at AS endedAt,
       "before", "after", head
     FROM written_backlog CROSS JOIN checkpoints ON id = checkpoint WHERE origin = coalesce(?, origin)`,
    origin ?? null,
  )

/** The paths that other sessions changed in a turn's folder meanwhile. A turn that is still running may change any. */
export function changedMeanwhile(sql: Sql, turn: PendingTurn): (path: string) => boolean {
  const others = sql.all<{ paths: string; endedAt: number | null }>(
    `SELECT paths, ended_at AS endedAt FROM checkpoints WHERE root = ?1 AND session_id != ?2 AND started_at < ?4
       AND (ended_at > ?3 OR ended_at IS NULL AND session_id IN (SELECT session_id FROM leases))`,
    turn.root,
    turn.sessionId,
    turn.startedAt,
    turn.endedAt,
  )
  const paths = new Set(others.flatMap((other): string[] => JSON.parse(other.paths)))
  return (path) => paths.has(path) || others.some(({ endedAt }) => endedAt === null)
}

/** Does nothing if another process was first, or the session has been deleted. */
export function saveTurn(
  sql: Sql,
  turn: number,
  files: readonly (WrittenFile & { samples: readonly number[] })[],
): void {
  if (sql.run('DELETE FROM written_backlog WHERE checkpoint = ?', turn).changes === 0) return
  for (const { path, lines, stretches, samples } of files) {
    const { lastInsertRowid } = sql.run(
      'INSERT INTO written_files (checkpoint, path, lines, stretches) VALUES (?, ?, ?, ?)',
      turn,
      path,
      lines,
      JSON.stringify(stretches),
    )
    for (const line of samples) sql.run('INSERT OR IGNORE INTO written_samples VALUES (?, ?)', line, lastInsertRowid)
  }
}

/** The repository that a work tree belongs to. */
export const originOf = (sql: Sql, root: string): string =>
  sql.get<{ origin: string }>('SELECT origin FROM worktrees WHERE root = ?', root)?.origin ?? root

/** Every turn's version of a file, oldest first. */
export const writingsOf = (sql: Sql, origin: string, path: string): Writing[] =>
  sql
    .all<Omit<Writing, 'lines' | 'stretches'> & { lines: Uint8Array; stretches: string }>(
      `SELECT path, lines, stretches, checkpoint AS turn, session_id AS sessionId, agent, checkpoints.root,
         item AS promptItem, started_at AS at,
         CASE WHEN checkpoints.root = checkpoints.origin THEN 'own folder'
           WHEN tasks.record ->> '$.outcome.byWeft' IS 0 THEN 'seen'
           WHEN tasks.record ->> 'outcome' IS NOT NULL THEN 'delivered'
           WHEN worktrees.record ->> 'outcome' IS 'discarded' THEN 'discarded' ELSE 'open' END AS fate
       FROM written_files CROSS JOIN checkpoints ON checkpoints.id = checkpoint
         CROSS JOIN sessions ON sessions.id = session_id
         LEFT JOIN tasks ON tasks.root = checkpoints.root LEFT JOIN worktrees ON worktrees.root = checkpoints.root
       WHERE path = ? AND checkpoints.origin = ? AND NOT hidden ORDER BY checkpoint`,
      path,
      origin,
    )
    .map((row) => ({ ...row, lines: new Int32Array(row.lines.slice().buffer), stretches: JSON.parse(row.stretches) }))

/** The files in which turns wrote some of these lines, and those lines. The best match comes first. */
export const filesSharing = (sql: Sql, origin: string, lines: Hashes): { path: string; shared: number[] }[] =>
  sql
    .all<{ path: string; shared: string }>(
      `SELECT path, json_group_array(DISTINCT line) AS shared FROM written_samples
         CROSS JOIN written_files ON written_files.id = file CROSS JOIN checkpoints ON checkpoints.id = checkpoint
       WHERE line IN (SELECT value FROM json_each(?)) AND origin = ? GROUP BY path ORDER BY count(DISTINCT line) DESC`,
      `[${lines.join()}]`,
      origin,
    )
    .map(({ path, shared }) => ({ path, shared: JSON.parse(shared) }))
