import { Effect } from 'effect'
import { WeftError } from '../../../common/errors.ts'
import type { SessionRecord } from '../../../common/sessions.ts'
import type { WorktreeState } from '../../../common/workspace.ts'
import { Database, type Sql } from '../../storage/database.ts'
import { WORKSPACE_TOPIC } from '../checkpoints/rows.ts'
import { statOf } from '../disk.ts'

/** The files that a task started from, and the commit's beneath them. What differs between the trees is not its work. */
export interface Start {
  readonly base: string
  readonly files: string
  readonly at: number
  /** The difference has been taken out of the worktree. */
  readonly subtracted?: boolean
}

/** A change of a worktree's files, index and branch. It is stored before it begins, so that it can be finished. */
export interface Switch {
  readonly from: string
  readonly to: string
  /** The index becomes `to` as well. */
  readonly staged?: boolean
  readonly head?: string
  /** Leaves git in a merge of this commit, with these entries in the index. */
  readonly merge?: { readonly commit: string; readonly stages: readonly string[] }
  /** The files of `to` that conflict, what their markers call the two sides, and the other side's proper name. */
  readonly markers?: { readonly paths: readonly string[]; readonly labels: readonly string[]; readonly with: string }
  readonly patch: WorktreePatch
}

export interface Worktree extends WorktreeState {
  readonly task: string
  /** The top of the user's checkout, and the folder in it that the user chose. */
  readonly origin: string
  readonly project: string
  readonly gitFolder?: string
  /** The branch that its work is for. */
  readonly target?: string
  /** The commits at which the branch began and at which it was last closed. A repository may have none. */
  readonly base?: string
  readonly head?: string
  /** The commit that was being merged when it was closed. */
  readonly mergeHead?: string
  /** Worked out from `snapshots.start` where it is missing. */
  readonly start?: Start
  /** The task's files before a set-up or check changed them, and the files on disk after. */
  readonly aside?: { readonly before: string; readonly after: string }
  /** What was set aside when the work was kept or landed. */
  readonly leftOut?: readonly string[]
  /** The files that Weft left in conflict, with the time of each as it was left, and where the other side came from. */
  readonly conflict?: { readonly files: Readonly<Record<string, number>>; readonly with: string }
  readonly snapshots: {
    /** The files that the worktree began with. */
    readonly first?: string
    /** `start.files`, byte for byte. It is missing until the worktree has been checked out. */
    readonly start?: string
    /** `start` as it was before any work was kept. */
    readonly unkept?: string
    /** The files to put in place when it is checked out. */
    readonly final?: string
  }
  /** Set while the folder is being checked out. Whoever else finds it set, under the lock, must not trust the folder. */
  readonly building?: boolean
  /** Set from when it is closed until its renamed folder has been deleted. */
  readonly removing?: boolean
  readonly switching?: Switch
  /** The branch is to be named after the first prompt. */
  readonly unnamed?: boolean
  /** The branch `weft/NAME` that version 0.1 made for it, until that is renamed. */
  readonly flatBranch?: string
  /** It holds files that an agent wrote, so its set-up is confined. */
  readonly worked?: boolean
  /** When set-up ended. Older files that snapshots do not cover can be made again. */
  readonly readyAt?: number
  readonly closedAt?: number
  /** Paths that held the user's uncommitted work, and ignored files that were copied in. */
  readonly carried: readonly string[]
  readonly copied: readonly string[]
}

/** A field that is null or undefined is cleared. Only null survives being stored in a `Switch`. */
export type WorktreePatch = { readonly [Name in keyof Worktree]?: Worktree[Name] | null }

export const wasWrittenSinceSetUp = ({ readyAt = Infinity }: Worktree, file: string): boolean =>
  (statOf(file)?.ctimeMs ?? 0) >= readyAt

type Stored<A> = Effect.Effect<A, WeftError, Database>

export function findWorktree(sql: Sql, root: string): Worktree | undefined {
  const row = sql.get<{ record: string }>('SELECT record FROM worktrees WHERE root = ?', root)
  return row && JSON.parse(row.record)
}

function get(sql: Sql, root: string): Worktree {
  const worktree = findWorktree(sql, root)
  if (!worktree) throw new WeftError({ message: `This Weft has no record of the worktree ${root}.` })
  return worktree
}

export function putWorktree(sql: Sql, worktree: Worktree): Worktree {
  sql.run('REPLACE INTO worktrees VALUES (?, ?, ?)', worktree.root, worktree.origin, JSON.stringify(worktree))
  return worktree
}

const read = <A>(body: (sql: Sql) => A): Stored<A> => Effect.flatMap(Database, (database) => database.read(body))

export const getWorktree = (root: string): Stored<Worktree> => read((sql) => get(sql, root))

/** An imported session may name a worktree that this Weft never made. It then has none. */
export const worktreeOf = ({ worktree }: Pick<SessionRecord, 'worktree'>): Stored<Worktree | undefined> =>
  worktree ? read((sql) => findWorktree(sql, worktree.root)) : Effect.succeed(undefined)

const select = (where: string): Stored<Worktree[]> =>
  read((sql) =>
    sql.all<{ record: string }>(`SELECT record FROM worktrees ${where}`).map(({ record }) => JSON.parse(record)),
  )

export const allWorktrees: Stored<Worktree[]> = select('')

/** Those that are being checked out, changed or removed, or were when a process was killed. */
export const unfinishedWorktrees: Stored<Worktree[]> = select(
  `WHERE record ->> 'building' OR record ->> 'removing' OR record ->> 'switching' IS NOT NULL`,
)

export const updateWorktree = (root: string, patch: WorktreePatch): Stored<Worktree> =>
  Effect.flatMap(Database, (database) =>
    database.transaction((sql) => {
      const stored = get(sql, root)
      const fields = Object.entries({ ...stored, ...patch, snapshots: { ...stored.snapshots, ...patch.snapshots } })
      return putWorktree(sql, Object.fromEntries(fields.filter(([, value]) => value !== null)) as unknown as Worktree)
    }, WORKSPACE_TOPIC),
  )
