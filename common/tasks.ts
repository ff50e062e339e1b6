import type { Cost, Failure } from './transcript/index.ts'
import type { CommandRun, WorktreeState } from './workspace.ts'

export type TaskState = 'working' | 'waiting' | 'ready' | 'landing' | 'landed' | 'kept' | 'discarded'

/** What Weft saw when it ran the project's check on a task's files. */
export interface TaskCheck extends CommandRun {
  /** `stale`: the files have changed since. `refused`: the sandbox stopped it, which only the user can mend. */
  readonly status: 'running' | 'passed' | 'failed' | 'refused' | 'stale'
  readonly at: number
}

/** Why a task waits. With `answer` it waits for the user; otherwise it is parked, and goes on by itself. */
export interface Waiting {
  readonly reason: 'answer' | 'limit' | 'network'
  readonly message?: string
  /** When it will be tried again. */
  readonly until?: number
}

/** In `resolve` and `mend` the task's agent works on a conflict or a failed check. */
export type LandingStep = 'draft' | 'queued' | 'commit' | 'update' | 'resolve' | 'check' | 'mend' | 'move' | 'clean-up'

/**
 * The one thing that a task needs from the user.
 * - `answer`: a request or question waits in its session.
 * - `open`: its set-up or last turn failed, or it changed nothing.
 * - `locate`: its project's folder has moved (`tasks.relocate`).
 * - `resolve`: its files hold conflict markers (`tasks.resolve`).
 * - `mend`: its check failed (`tasks.mend`).
 * - `allow-check`: the sandbox refused its check (`workspace.remember` with `checkOutside`).
 * - `review`: a second agent's comments wait to be read.
 * - `land`, or `commit` for work in the user's own folder.
 */
export type NextAction =
  | 'answer'
  | 'open'
  | 'locate'
  | 'resolve'
  | 'mend'
  | 'allow-check'
  | 'review'
  | 'land'
  | 'commit'
  | 'none'

/** One piece of work: a folder, usually a worktree with its branch, and the sessions that worked on it. */
export interface Task {
  readonly id: string
  readonly title: string
  /** The folder that the user chose. */
  readonly project: string
  /** Oldest first. */
  readonly sessions: readonly string[]
  /** Those of `sessions` that only review the work. */
  readonly reviews: readonly string[]
  /** The session that does the work now, and its agent. Conflicts and failed checks go there. */
  readonly sessionId: string
  readonly agent: string
  /** The task that started this one. */
  readonly parent?: string
  /** Shared by the runs of one fan-out. */
  readonly group?: string
  /** Missing when the task works in the user's own folder. */
  readonly worktree?: WorktreeState
  readonly branch: string | null
  /** The branch that it lands on. Null in the user's own folder, and when it began on a detached head. */
  readonly target: string | null

  readonly state: TaskState
  readonly next: NextAction
  readonly waiting?: Waiting
  readonly landing?: LandingStep
  /** A second agent is reviewing the work, or is about to. */
  readonly inReview?: boolean
  /** How many comments by reviewing agents have been neither dropped nor given to the author. */
  readonly findings: number
  /** Why the last Land, update or review did not finish. */
  readonly problem?: Failure
  /** The commit that holds the work. Only what Weft landed can be undone. */
  readonly landed?: { readonly commit: string; readonly at: number; readonly undoable: boolean }

  /** The task's own lines and files. */
  readonly added: number
  readonly removed: number
  readonly files: number
  /** Differs whenever the task's changes may. */
  readonly version: string
  /** How many commits of the target it lacks. */
  readonly behind: number
  readonly check: TaskCheck | null
  /** The unfinished tasks whose work conflicts with this one's. */
  readonly conflictsWith: readonly string[]
  /** The files that will conflict with the target, and those that hold conflict markers now. */
  readonly targetConflicts: readonly string[]
  readonly unresolved: readonly string[]
  /** Of all its sessions, and of the tasks that it started. */
  readonly cost?: Cost
  readonly createdAt: number
  readonly updatedAt: number
}

export interface LandResult {
  readonly id: string
  readonly landed: boolean
  /** Its agent met a usage limit or lost the network, and Land goes on when the agent does. */
  readonly parked?: boolean
  readonly commit?: string
  /** What happened, or why nothing did. */
  readonly message: string
  /** What else the user should know, such as files that were left behind. */
  readonly notes: readonly string[]
}

/** A commit message is its title, a blank line and its body. */
export interface Draft {
  readonly title: string
  readonly body: string
}

/** Both sides of a changed file. A side is null where the file is missing, binary or too large to show. */
export interface FileSides {
  readonly before: string | null
  readonly after: string | null
}

/** A conversation in the user's own folder that changed nothing is a task too, but not worth a row. */
export const hasWork = ({ worktree, files, state }: Task): boolean =>
  worktree !== undefined || files > 0 || state !== 'ready'

export const isFinished = ({ state }: Pick<Task, 'state'>): boolean =>
  state === 'landed' || state === 'kept' || state === 'discarded'
