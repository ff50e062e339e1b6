import type { Preset } from './rules.ts'
import type { Choice, Failure, SessionControls } from './transcript/index.ts'
import type { QueuedPrompt } from './turns.ts'

/** What is stored about a session beside its transcript. */
export interface SessionRecord {
  readonly id: string
  readonly agent: string
  /** Empty until the first prompt. */
  readonly title: string
  /** The title was chosen by the user, or came with a hand-off, so the agent's no longer replaces it. */
  readonly renamed: boolean
  /** Where the agent works. */
  readonly cwd: string
  /** The folder that the user chose. It differs from `cwd` in a worktree. */
  readonly project: string
  /** Set when the session has a git worktree of its own. `root` holds `cwd`. */
  readonly worktree?: { readonly root: string; readonly branch: string }
  /** Shared by the sessions of one fan-out. */
  readonly group?: string
  /** Chosen for this session, instead of the default. */
  readonly preset?: Preset
  /** Config options that the user chose, by option id, to apply whenever the agent opens the session. */
  readonly choices?: Readonly<Record<string, string | boolean>>
  readonly createdAt: number
  readonly updatedAt: number
  readonly pinned: boolean
  readonly archived: boolean
  /** A turn has ended since the user last looked. */
  readonly unread: boolean
  /** The finish reason of the latest turn. */
  readonly outcome?: string
}

export type Activity = 'idle' | 'starting' | 'working' | 'waiting' | 'stopping'

/** A session as lists and tabs show it. */
export interface SessionSummary extends Omit<SessionRecord, 'choices'> {
  readonly activity: Activity
  /** Another Weft process is running a turn, so this one can only watch. */
  readonly elsewhere: boolean
  /** The other process, such as "weft run (pid 12)", while its turn waits for the user. */
  readonly waitsIn?: string
}

export type Answer = string | number | boolean | readonly string[]

export type QuestionField = {
  readonly name: string
  readonly title: string
  readonly description?: string
  readonly required: boolean
  readonly default?: Answer
  /** Bounds on a number, on the length of a text, or on how many choices are made. */
  readonly min?: number
  readonly max?: number
} & (
  | { readonly type: 'number' | 'integer' | 'boolean' }
  | {
      readonly type: 'string'
      readonly format?: 'email' | 'uri' | 'date' | 'date-time'
      /** The agent's regular expression, which may be invalid or never finish. */
      readonly pattern?: string
    }
  | { readonly type: 'choice' | 'choices'; readonly choices: readonly Choice[] }
)

/** An agent asks the user to fill in a form, or to visit `url`. */
export interface Question {
  readonly id: string
  readonly message: string
  readonly fields: readonly QuestionField[]
  readonly url?: string
}

/** All that an open pane needs, apart from the transcript. */
export interface SessionState extends SessionSummary {
  readonly controls: SessionControls
  /** What the agent takes besides text and links. Unknown until it has started. */
  readonly accepts?: { readonly images: boolean; readonly audio?: boolean; readonly files: boolean }
  /** Whose login or key pays, once the agent has said so. */
  readonly account?: string
  /** The name of the agent's current mode, when that is not the mode in which it asks. */
  readonly looseMode?: string
  /** What Weft will tell the agent ahead of the next prompt. */
  readonly notes?: string
  readonly queue: readonly QueuedPrompt[]
  readonly questions: readonly Question[]
  /** When the running turn last heard from the agent, once that is long ago. */
  readonly silentSince?: number
  /** A failure that is not in the transcript: a queued prompt could not start, or the journal could not be written. */
  readonly problem?: Failure
}

export interface SessionListChange {
  readonly changed: readonly SessionSummary[]
  readonly removed: readonly string[]
}
