import { Effect } from 'effect'
import type { WeftError } from '../../../common/errors.ts'
import type { Checkpoint } from '../../../common/workspace.ts'
import { Database } from '../../storage/database.ts'
import type { Site } from '../snapshots/store.ts'

export const WORKSPACE_TOPIC = 'workspace'

/** A checkpoint and what followed it. It has no `after` while its turn runs, or when Weft was killed in it. */
export interface Span {
  readonly id: number
  readonly sessionId: string
  readonly root: string
  readonly kind: Checkpoint['kind']
  readonly item: number | null
  readonly label: string
  readonly startedAt: number
  readonly endedAt: number | null
  readonly before: string
  readonly after: string | null
  readonly paths: readonly string[]
  readonly overwritten: readonly string[]
  /** What others changed since the task's previous span. Released versions did not store it. */
  readonly gap: readonly string[] | null
  readonly head: string | null
  readonly restores: number | null
}

type Stored<A> = Effect.Effect<A, WeftError, Database>

const select = (where: string, ...params: (string | number)[]): Stored<Span[]> =>
  Effect.flatMap(Database, (database) =>
    database.read((sql) =>
      sql
        .all<Omit<Span, 'paths' | 'overwritten' | 'gap'> & Record<'paths' | 'overwritten' | 'gap', string>>(
          `SELECT id, session_id AS sessionId, root, kind, item, label, started_at AS startedAt, ended_at AS endedAt,
             "before", "after", paths, overwritten, coalesce(gap, 'null') AS gap, head, restores FROM checkpoints WHERE ${where} ORDER BY id`,
          ...params,
        )
        .map((row) => ({
          ...row,
          paths: JSON.parse(row.paths),
          overwritten: JSON.parse(row.overwritten),
          gap: JSON.parse(row.gap),
        })),
    ),
  )

const change = (statement: string, ...params: (string | number | null)[]): Stored<number> =>
  Effect.flatMap(Database, (database) =>
    database.transaction((sql) => sql.run(statement, ...params).lastInsertRowid, WORKSPACE_TOPIC),
  )

export const spansOf = (sessionId: string): Stored<Span[]> => select('session_id = ?', sessionId)

export const spanWithId = (id: number): Stored<Span | undefined> => Effect.map(select('id = ?', id), ([span]) => span)

const OF_TASK = 'session_id IN (SELECT session_id FROM task_sessions WHERE task_id = ?1) AND +root = ?2'

/** The spans of all of a task's sessions in one work tree. */
export const spansOfTask = (taskId: string, root: string): Stored<Span[]> => select(OF_TASK, taskId, root)

export const lastSpanBeside = (sessionId: string, root: string): Stored<Span | undefined> =>
  Effect.map(
    select(
      `id = (SELECT max(id) FROM checkpoints WHERE ${OF_TASK.replace('?1', '(SELECT task_id FROM task_sessions WHERE session_id = ?1)')})`,
      sessionId,
      root,
    ),
    ([span]) => span,
  )

export const hasChangedFiles = (taskId: string): Stored<boolean> =>
  Effect.flatMap(Database, (database) =>
    database.read(
      (sql) =>
        sql.get(
          `SELECT 1 FROM task_sessions JOIN checkpoints USING (session_id) WHERE task_id = ? AND (paths != '[]' OR "after" IS NULL)`,
          taskId,
        ) !== undefined,
    ),
  )

export const latestTurnIn = (root: string): Stored<number | undefined> =>
  Effect.map(
    select(`id = (SELECT max(id) FROM checkpoints WHERE root = ? AND kind = 'turn')`, root),
    ([span]) => span?.id,
  )

export type NewSpan = Pick<Span, 'sessionId' | 'kind' | 'label' | 'before'> &
  Partial<Pick<Span, 'item' | 'overwritten' | 'restores'>>

/** Every session's spans in a work tree that ended after `since`, or began after it and have not ended. */
export const spansIn = (root: string, since = 0): Stored<Span[]> =>
  select('root = ?1 AND (ended_at > ?2 OR ended_at IS NULL AND started_at > ?2)', root, since)

export const openSpan = (site: Site, span: NewSpan, gap: readonly string[]): Stored<number> =>
  change(
    `INSERT INTO checkpoints (session_id, origin, root, kind, item, label, started_at, "before", overwritten, gap, restores)
     VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`,
    span.sessionId,
    site.origin,
    site.root,
    span.kind,
    span.item ?? null,
    span.label,
    Date.now(),
    span.before,
    JSON.stringify(span.overwritten ?? []),
    JSON.stringify(gap),
    span.restores ?? null,
  )

/** Starts a span later than it was opened, at the snapshot `before`. Its gap is then worked out when it is needed. */
export const restartSpan = (id: number, before: string): Stored<unknown> =>
  change('UPDATE checkpoints SET "before" = ?, gap = NULL WHERE id = ?', before, id)

export const closeSpan = (id: number, after: string, paths: readonly string[], head?: string): Stored<unknown> =>
  change(
    'UPDATE checkpoints SET ended_at = ?, "after" = ?, paths = ?, head = ? WHERE id = ?',
    Date.now(),
    after,
    JSON.stringify(paths),
    head ?? null,
    id,
  )

export const dropSpan = (id: number): Stored<unknown> => change('DELETE FROM checkpoints WHERE id = ?', id)

export const dropSpansOf = (sessionId: string): Stored<unknown> =>
  change('DELETE FROM checkpoints WHERE session_id = ?', sessionId)

export const listCheckpoints = (sessionId: string): Stored<Checkpoint[]> =>
  Effect.flatMap(Database, (database) =>
    database.read((sql) =>
      sql
        .all<Pick<Checkpoint, 'id' | 'kind' | 'label' | 'at'> & Record<'item' | 'files', number | null>>(
          `SELECT id, kind, item, label, started_at AS at, iif("after" IS NULL, NULL, json_array_length(paths)) AS files
           FROM checkpoints WHERE session_id = ? AND kind != 'check' ORDER BY id`,
          sessionId,
        )
        .map((row) => ({ ...row, item: row.item ?? undefined, files: row.files ?? undefined })),
    ),
  )

/** The snapshots that the store of a repository must keep. */
export const liveSnapshots = (origin: string): Stored<string[]> =>
  Effect.flatMap(Database, (database) =>
    database.read((sql) =>
      sql
        .all<{ id: string | null }>(
          `SELECT "before" AS id FROM checkpoints WHERE origin = ?1 UNION SELECT "after" FROM checkpoints WHERE origin = ?1
           UNION SELECT value FROM worktrees, json_each(record, '$.snapshots') WHERE origin = ?1
           UNION SELECT value FROM tasks, json_each(record, '$.shown') WHERE record ->> 'shownIn' = ?1
           UNION SELECT snapshot FROM review_snapshots JOIN tasks ON id = task_id WHERE record ->> 'shownIn' = ?1`,
          origin,
        )
        .flatMap(({ id }) => id ?? []),
    ),
  )
