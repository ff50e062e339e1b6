import { Effect } from 'effect'
import { WeftError } from '../../../common/errors.ts'
import type { LandingStep } from '../../../common/tasks.ts'
import type { Failure } from '../../../common/transcript/index.ts'
import type { CommandRun } from '../../../common/workspace.ts'
import type { ProcessIdentity } from '../../processes/index.ts'
import { Database, type Sql } from '../../storage/database.ts'
import { WORKSPACE_TOPIC } from '../checkpoints/rows.ts'
import { findWorktree, type Worktree } from '../worktrees/rows.ts'

export interface StoredCheck extends CommandRun {
  readonly at: number
  /** The files that it ran on, as in `Measure.version`. */
  readonly version: string
  /** No tracked file on disk differed from that version. */
  readonly exact: boolean
  readonly refused?: boolean
  /** The process that runs it, until it has ended. */
  readonly runner?: ProcessIdentity
}

/** What git last said about a task. It is a cache, so that an overview needs to start no program. */
export interface Measure {
  /** All that the rest was worked out from. */
  readonly key: string
  /** The task's files: a tree of the repository, or in the user's own folder a tree of the store. */
  readonly version: string
  readonly added: number
  readonly removed: number
  readonly files: number
  /** A renamed file has two. */
  readonly paths: readonly string[]
  readonly behind: number
  readonly targetConflicts: readonly string[]
  readonly unresolved: readonly string[]
  /** The commit that the task is measured from, the target's commit, and the tree that landing on that would give. */
  readonly base?: string
  readonly tip?: string
  readonly landing?: string
}

export interface Landed {
  readonly kind: 'landed'
  readonly commit: string
  /** The target before it. */
  readonly previous?: string
  readonly at: number
  readonly byWeft: boolean
  /** The task's files then. */
  readonly version: string
}

export interface Kept {
  readonly kind: 'kept'
  /** Rewinding to it takes the work out of the user's folder. */
  readonly checkpoint?: number
  /** It went into the folder of the task that started this one, and not the user's. */
  readonly taken?: boolean
}

/** A move of the target, from before its checkout is touched until the branch has moved. */
export interface Move {
  readonly target: string
  readonly from?: string
  readonly to: string
  readonly checkout?: string
  /** What the task then reads. Nothing, for an undo. */
  readonly outcome?: Landed
}

/** A set-up or check that is running in the worktree, with the task's files and those on disk as it found them. */
export interface Errand {
  readonly files: string
  readonly disk: string
  readonly runner: ProcessIdentity
  /** Renewed as it runs. If Weft is killed, what is written after this time is not the errand's. */
  readonly until: number
}

interface TaskFields {
  readonly createdAt: number
  readonly parent?: string
  /** The prompt with which a task that had landed or been kept went on. */
  readonly intent?: string
  /** The commit message, once the user or the agent has written one. */
  readonly message?: string
  /** Takes the place of the project's check. */
  readonly checkCommand?: string
  readonly check?: StoredCheck
  readonly errand?: Errand
  readonly measure?: Measure
  /** Where the work went. New work in the task ends it. */
  readonly outcome?: Landed | Kept
  /** The author's latest turn, until its work has been measured and the check after it has run. */
  readonly turn?: { readonly id: string; readonly runner: ProcessIdentity }
  /** The process that will have a second agent review the work, and the version that was last reviewed. */
  readonly reviewDue?: ProcessIdentity
  readonly reviewed?: string
  readonly landing?: { readonly step: LandingStep; readonly runner: ProcessIdentity }
  /** A Land that waits for its agent's usage limit or network, and how often it has. It follows the turn that goes on. */
  readonly parkedLand?: { readonly keepCommits?: boolean; readonly times: number }
  /** The last turn that Weft prompted and saw to itself. */
  readonly asked?: string
  readonly move?: Move
  readonly problem?: Failure
  /** Snapshots that a window may be showing, which a sweep of the store must spare. */
  readonly shown?: readonly string[]
  /** The repository whose store has them. */
  readonly shownIn?: string
}

export interface TaskRecord extends TaskFields {
  readonly id: string
  /** Oldest first. */
  readonly sessions: readonly string[]
  readonly reviews: readonly string[]
  readonly worktree?: Worktree
}

/** The session that does the work now. */
export const authorOf = ({ sessions, reviews }: TaskRecord): string =>
  sessions.findLast((id) => !reviews.includes(id)) ?? sessions[0] ?? ''

type Stored<A> = Effect.Effect<A, WeftError, Database>

const read = <A>(body: (sql: Sql) => A): Stored<A> => Effect.flatMap(Database, (database) => database.read(body))
const write = <A>(body: (sql: Sql) => A): Stored<A> =>
  Effect.flatMap(Database, (database) => database.transaction(body, WORKSPACE_TOPIC))

function select(sql: Sql, where: string, ...params: (string | number)[]): TaskRecord[] {
  type Row = { id: string; root: string | null; record: string }
  return sql.all<Row>(`SELECT id, root, record FROM tasks WHERE ${where}`, ...params).map(({ id, root, record }) => {
    const members = sql.all<{ id: string; review: number }>(
      'SELECT session_id AS id, review FROM task_sessions WHERE task_id = ? ORDER BY rowid',
      id,
    )
    return {
      ...(JSON.parse(record) as TaskFields),
      id,
      sessions: members.map((member) => member.id),
      reviews: members.filter(({ review }) => review).map((member) => member.id),
      worktree: root === null ? undefined : findWorktree(sql, root),
    }
  })
}

const find = (sql: Sql, id: string): TaskRecord | undefined =>
  select(sql, 'id = coalesce((SELECT task_id FROM task_sessions WHERE session_id = ?1), ?1)', id)[0]

function get(sql: Sql, id: string): TaskRecord {
  const task = find(sql, id)
  if (!task) throw new WeftError({ message: `There is no task or session “${id}”. See weft tasks.` })
  return task
}

export function insertTask(sql: Sql, id: string, root: string | null, fields: TaskFields): void {
  sql.run('INSERT INTO tasks (id, root, record) VALUES (?, ?, ?)', id, root, JSON.stringify(fields))
}

const insertMember = (sql: Sql, taskId: string, sessionId: string, review: boolean): unknown =>
  sql.run(
    'REPLACE INTO task_sessions (session_id, task_id, review) VALUES (?, ?, ?)',
    sessionId,
    taskId,
    Number(review),
  )

/** A session that joined no task is one of its own, under its id, or belongs to the task whose worktree it names. */
function adopt(sql: Sql, sessionId: string): TaskRecord {
  const session = sql.get<{ createdAt: number; owner: string | null }>(
    `SELECT rest ->> 'createdAt' AS createdAt, (SELECT id FROM tasks WHERE root = rest ->> '$.worktree.root') AS owner
     FROM sessions WHERE id = ?`,
    sessionId,
  )
  if (session && !find(sql, sessionId)) {
    if (session.owner === null) insertTask(sql, sessionId, null, { createdAt: session.createdAt })
    insertMember(sql, session.owner ?? sessionId, sessionId, false)
  }
  return get(sql, sessionId)
}

/** The task with this id, or the one that the session with this id belongs to. */
export const taskOf = (id: string): Stored<TaskRecord> =>
  Effect.flatMap(
    read((sql) => find(sql, id)),
    (task) => (task ? Effect.succeed(task) : write((sql) => adopt(sql, id))),
  )

export const joinTask = (taskId: string, sessionId: string, review = false): Stored<unknown> =>
  write((sql) => insertMember(sql, taskId, sessionId, review))

/** `undefined` clears a field. A function runs under the database's lock. */
export const updateTask = (
  id: string,
  patch: Partial<TaskFields> | ((task: TaskRecord) => Partial<TaskFields>),
): Stored<TaskRecord> =>
  write((sql) => {
    const stored = get(sql, id)
    const task = { ...stored, ...(typeof patch === 'function' ? patch(stored) : patch) }
    const { id: _id, sessions: _sessions, reviews: _reviews, worktree: _worktree, ...fields } = task
    sql.run('UPDATE tasks SET record = ? WHERE id = ?', JSON.stringify(fields), task.id)
    return task
  })

const SHOWN_SNAPSHOTS = 12

export const keepShown = (task: TaskRecord, { origin }: { origin: string }, ...snapshots: string[]): Stored<unknown> =>
  snapshots.every((id) => task.shown?.includes(id))
    ? Effect.void
    : updateTask(task.id, ({ shown = [] }) => ({
        shownIn: origin,
        shown: [...new Set([...snapshots, ...shown])].slice(0, SHOWN_SNAPSHOTS),
      }))

/** Every task with a worktree that has not been cleaned up, and the tasks of the latest sessions that are not archived. */
export const currentTasks = (sessions: number): Stored<TaskRecord[]> =>
  read((sql) =>
    select(
      sql,
      `id IN (SELECT record ->> 'task' FROM worktrees WHERE record ->> 'phase' != 'closed'
         UNION SELECT task_id FROM task_sessions WHERE session_id IN
           (SELECT id FROM sessions WHERE NOT hidden AND NOT archived ORDER BY updated_at DESC LIMIT ?))`,
      sessions,
    ),
  )

export const childrenOf = (id: string): Stored<TaskRecord[]> =>
  read((sql) => select(sql, `record ->> 'parent' = ?`, id))

export const tasksBeingLanded: Stored<TaskRecord[]> = read((sql) =>
  select(sql, `root IS NOT NULL AND (record ->> 'landing' IS NOT NULL OR record ->> 'move' IS NOT NULL)`),
)

export const dropTask = (id: string): Stored<unknown> =>
  write((sql) => {
    sql.run('DELETE FROM worktrees WHERE root = (SELECT root FROM tasks WHERE id = ?)', id)
    sql.run('DELETE FROM tasks WHERE id = ?', id)
  })
