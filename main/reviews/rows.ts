import { Effect } from 'effect'
import type { WeftError } from '../../common/errors.ts'
import type { Comment } from '../../common/reviews.ts'
import { Database, type Sql } from '../storage/database.ts'
import { WORKSPACE_TOPIC } from '../workspace/index.ts'

export const REVIEWS_TOPIC = 'reviews'
const LINE_KEPT = 300

/** A comment at the place where it was made. */
export interface StoredComment extends Omit<Comment, 'outdated'> {
  readonly snapshot?: string
}

type Stored<A> = Effect.Effect<A, WeftError, Database>

const read = <A>(body: (sql: Sql) => A): Stored<A> => Effect.flatMap(Database, (database) => database.read(body))
/** A task counts its comments, so those who watch tasks are told too. */
const write = <A>(body: (sql: Sql) => A): Stored<A> =>
  Effect.flatMap(Database, (database) => database.transaction(body, REVIEWS_TOPIC, WORKSPACE_TOPIC))

type CommentRow = Omit<StoredComment, 'snapshot' | 'agent'> & Record<'snapshot' | 'agent', string | null>

export const commentsOf = (taskId: string): Stored<StoredComment[]> =>
  read((sql) =>
    sql
      .all<CommentRow>(
        'SELECT id, snapshot, path, side, line, text, remark, agent FROM review_comments WHERE task_id = ? ORDER BY rowid',
        taskId,
      )
      .map((row) => ({ ...row, snapshot: row.snapshot ?? undefined, agent: row.agent ?? undefined })),
  )

/** Of a comment that exists, only the remark changes. */
export const saveComments = (taskId: string, comments: readonly StoredComment[]): Stored<void> =>
  write((sql) => {
    for (const { id, snapshot = null, path, side, line, text, remark, agent = null } of comments) {
      sql.run(
        'INSERT INTO review_comments VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET remark = excluded.remark',
        id,
        taskId,
        snapshot,
        path,
        side,
        line,
        sql.blank(text).slice(0, LINE_KEPT),
        sql.blank(remark),
        agent,
      )
    }
  })

/** With no ids, all of the task's. */
export const dropComments = (taskId: string, ids?: readonly string[]): Stored<void> =>
  write((sql) => {
    sql.run(
      'DELETE FROM review_comments WHERE task_id = ?1 AND (?2 IS NULL OR id IN (SELECT value FROM json_each(?2)))',
      taskId,
      ids ? JSON.stringify(ids) : null,
    )
  })

/** By path, the content with which each file was marked. */
export const viewedFiles = (taskId: string): Stored<Map<string, string>> =>
  read((sql) => {
    const rows = sql.all<Record<'path' | 'content', string>>('SELECT * FROM viewed_files WHERE task_id = ?', taskId)
    return new Map(rows.map(({ path, content }) => [path, content]))
  })

/** With no content, the mark goes. */
export const setViewed = (taskId: string, path: string, content?: string): Stored<void> =>
  write((sql) => {
    if (content === undefined) sql.run('DELETE FROM viewed_files WHERE task_id = ? AND path = ?', taskId, path)
    else sql.run('REPLACE INTO viewed_files VALUES (?, ?, ?)', taskId, path, content)
  })

/** Gives the snapshot that was seen before. */
export const recordLook = (taskId: string, snapshot: string): Stored<string | null> =>
  write((sql) => {
    const before = sql.get<{ snapshot: string }>('SELECT snapshot FROM last_looks WHERE task_id = ?', taskId)
    sql.run('REPLACE INTO last_looks VALUES (?, ?)', taskId, snapshot)
    return before?.snapshot ?? null
  })
