import type { Cost, FileChange } from './transcript/index.ts'

/** How a project's worktrees are prepared and checked. */
export interface Preparation {
  readonly copy: readonly string[]
  readonly setup: string
  readonly check: string
}

/** What a folder offers to a new session. `off` says why there are no git features. */
export type FolderInfo =
  | { readonly off: string }
  | {
      readonly off?: undefined
      readonly branches: readonly string[]
      /** The saved choices, with Weft's proposal where there is none. */
      readonly preparation: Preparation
      /** Ignored and secret files that a worktree would lack. */
      readonly copyable: readonly string[]
      /** Whether the user has settled what to copy and run. */
      readonly settled: boolean
    }

/** A command that Weft ran in a worktree. It has no `exitCode` while it runs. */
export interface CommandRun {
  readonly command: string
  /** The end of its output. */
  readonly output: string
  readonly exitCode?: number
  readonly duration?: number
}

export interface WorktreeState {
  readonly root: string
  readonly branch: string
  /** A closed worktree has been cleaned up, and comes back with the next prompt. */
  readonly phase: 'preparing' | 'failed' | 'open' | 'closed'
  readonly outcome?: 'kept' | 'pushed' | 'discarded'
  readonly setup?: CommandRun
  /** The folder where a closed worktree's ignored, secret and very large files wait. */
  readonly leftovers?: string
}

/** Work of a deleted session that Weft has kept, because it may exist nowhere else. */
export interface SavedWork {
  readonly path: string
  /** What it is, and why it was kept. */
  readonly reason: string
  readonly at: number
}

/** The files as they were before a turn, or before Weft itself changed them. */
export interface Checkpoint {
  readonly id: number
  readonly kind: 'turn' | 'rewind' | 'keep' | 'check'
  /** For a turn: the transcript index of its prompt. */
  readonly item?: number
  readonly label: string
  readonly at: number
  /** How many files changed after it. Unknown until the turn ends. */
  readonly files?: number
}

export interface WorkspaceState {
  /** Why there are no git features. */
  readonly off?: string
  readonly worktree?: WorktreeState
  readonly checkpoints: readonly Checkpoint[]
}

/** Who changed a file: the session, the user or another session, or both. */
export type Author = 'session' | 'others' | 'both'

export interface ChangedFile extends Omit<FileChange, 'patch'> {
  readonly author: Author
}

/** The difference between two snapshots. Paths start at `root`, the top of the repository or worktree. */
export interface ChangeSet {
  readonly root: string
  readonly from: string
  readonly to: string
  readonly files: readonly ChangedFile[]
}

export interface RewindPlan extends ChangeSet {
  /** Paths that stay as they are, because a file that checkpoints do not cover is in the way. */
  readonly blocked: readonly string[]
}

export interface Conflict {
  readonly path: string
  readonly reason: string
  /** The clashing lines, between conflict markers. */
  readonly excerpt?: string
}

/** With any conflict, nothing was applied. */
export interface KeepResult {
  readonly conflicts: readonly Conflict[]
  readonly applied: number
  /** Rewinding to this checkpoint takes the changes out again. */
  readonly undo?: number
  /** What else the user should know, such as files that were left behind. */
  readonly notes: readonly string[]
}

export interface CommitPlan {
  /** Null on a detached head. */
  readonly branch: string | null
  /** The snapshot of the files as they are listed here. */
  readonly seen: string
  readonly files: readonly Pick<ChangedFile, 'path' | 'status' | 'author'>[]
}

export interface PushPlan {
  readonly branch: string
  readonly remote: string
  readonly remotes: readonly string[]
  readonly head: string
  /** The latest of them. An earlier one was the user's before the session's worktree began. */
  readonly commits: readonly (Readonly<Record<'id' | 'subject' | 'author', string>> & { readonly earlier: boolean })[]
  readonly commitCount: number
  /** Every file that those commits touch. A warning marks what may not be the session's work. */
  readonly files: readonly { readonly path: string; readonly warning?: string }[]
  /** Whether `gh` is installed. */
  readonly pullRequests: boolean
}

/** One column of a comparison. */
export interface RunSummary {
  readonly sessionId: string
  readonly model?: string
  readonly answer: string
  readonly failure?: string
  readonly turns: number
  /** Milliseconds spent in turns. */
  readonly duration: number
  readonly tokens?: number
  readonly cost?: Cost
  readonly approvals: { readonly byPolicy: number; readonly byUser: number; readonly rejected: number }
}

export interface FoundFile {
  /** Relative to the session's folder. */
  readonly path: string
  readonly absolute: string
}

/** A renamed file has two. */
export const pathsOf = ({ path, from }: Pick<FileChange, 'path' | 'from'>): [string, ...string[]] =>
  from === undefined ? [path] : [from, path]

export const RUN_LIMIT = 12

export type HandOffPurpose = 'continue' | 'fork' | 'review'
