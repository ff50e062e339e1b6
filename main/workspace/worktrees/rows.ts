import { Effect } from 'effect'
import { WeftError } from '../../../common/errors.ts'
import type { SessionRecord } from '../../../common/sessions.ts'
import type { WorktreeState } from '../../../common/workspace.ts'
import { Database, type Sql } from '../../storage/database.ts'
import { WORKSPACE_TOPIC } from '../checkpoints/rows.ts'
import { statOf } from '../disk.ts'

export interface Worktree extends WorktreeState {
  /** The top of the user's checkout, and the folder in it that the user chose. */
  readonly origin: string
  readonly project: string
  readonly sessions: readonly string[]
  /** The commits at which the branch began and at which it was last closed. A repository may have none. */
  readonly base?: string
  readonly head?: string
  readonly snapshots: {
    /** What the session's changes are measured from. */
    readonly start: string
    /** The files before the set-up ran. */
    readonly unprepared?: string
    /** What was last applied to the user's folder. */
    readonly kept?: string
    /** The latest state whose changes all exist outside the worktree too. */
    readonly landed?: string
    /** The files to bring back, from closing until they all are. */
    readonly final?: string
  }
  /** Set once `start` must no longer move to take in what the set-up changed. */
  readonly begun?: boolean
  /** When set-up ended. Older files that snapshots do not cover can be made again. */
  readonly readyAt?: number
  readonly closedAt?: number
  /** Paths that held the user's uncommitted work, and ignored files that were copied in. */
  readonly carried: readonly string[]
  readonly copied: readonly string[]
}

export const wasWrittenSinceSetUp = ({ readyAt = Infinity }: Worktree, file: string): boolean =>
  (statOf(file)?.ctimeMs ?? 0) >= readyAt

type Stored<A> = Effect.Effect<A, WeftError, Database>

function find(sql: Sql, root: string): Worktree | undefined {
  const row = sql.get<{ record: string }>('SELECT record FROM worktrees WHERE root = ?', root)
  return row && JSON.parse(row.record)
}

function get(sql: Sql, root: string): Worktree {
  const worktree = find(sql, root)
  if (!worktree) throw new WeftError({ message: `This Weft has no record of the worktree ${root}.` })
  return worktree
}

function put(sql: Sql, worktree: Worktree): Worktree {
  sql.run('INSERT OR REPLACE INTO worktrees VALUES (?, ?, ?)', worktree.root, worktree.origin, JSON.stringify(worktree))
  return worktree
}

const write = <A>(body: (sql: Sql) => A): Stored<A> =>
  Effect.flatMap(Database, (database) => database.transaction(body, WORKSPACE_TOPIC))

export const getWorktree = (root: string): Stored<Worktree> =>
  Effect.flatMap(Database, (database) => database.read((sql) => get(sql, root)))

/** An imported session may name a worktree that this Weft never made. It then has none. */
export const worktreeOf = ({ worktree }: Pick<SessionRecord, 'worktree'>): Stored<Worktree | undefined> =>
  worktree
    ? Effect.flatMap(Database, (database) => database.read((sql) => find(sql, worktree.root)))
    : Effect.succeed(undefined)

export const requireWorktree = (session: SessionRecord): Stored<Worktree> =>
  session.worktree
    ? getWorktree(session.worktree.root)
    : Effect.fail(new WeftError({ message: 'This session has no worktree: it works in your own folder.' }))

export const worktreeRoots: Stored<string[]> = Effect.flatMap(Database, (database) =>
  database.read((sql) => sql.all<{ root: string }>('SELECT root FROM worktrees').map(({ root }) => root)),
)

export const addWorktree = (worktree: Worktree): Stored<Worktree> => write((sql) => put(sql, worktree))

export const updateWorktree = (
  root: string,
  patch: Partial<Omit<Worktree, 'snapshots'>> & { readonly snapshots?: Partial<Worktree['snapshots']> },
): Stored<Worktree> =>
  write((sql) => {
    const stored = get(sql, root)
    return put(sql, { ...stored, ...patch, snapshots: { ...stored.snapshots, ...patch.snapshots } })
  })

/** Notes that a session works in a worktree. */
export const joinWorktree = (root: string, sessionId: string): Stored<Worktree> =>
  write((sql) => {
    const stored = get(sql, root)
    return put(sql, { ...stored, sessions: [...stored.sessions, sessionId] })
  })

export const dropWorktree = (root: string): Stored<unknown> =>
  write((sql) => sql.run('DELETE FROM worktrees WHERE root = ?', root))
