import type { FileChange, PromptBlock, ToolDetail, Usage } from './content.ts'
import type { Approval, Failure, TranscriptUpdate } from './parts.ts'

interface Placed {
  readonly index: number
  /** The sequence numbers and times of the item's first and latest parts. */
  readonly seq: number
  readonly lastSeq: number
  readonly at: number
  readonly lastAt: number
}

export interface ToolBody {
  readonly type: 'tool'
  readonly toolCallId: string
  readonly name: string
  readonly title?: string
  readonly input?: unknown
  readonly detail: ToolDetail
  readonly status: 'running' | 'completed' | 'failed' | 'cancelled'
  readonly queued?: boolean
  /** When it stopped waiting for its turn or for approval, if it had to. */
  readonly startedAt?: number
  readonly output: string
  /** How many characters come before `output`, in a copy that holds only the end of it. */
  readonly outputOmitted?: number
  readonly content?: readonly PromptBlock[]
  readonly exitCode?: number
  readonly error?: string
  readonly approval?: Approval
}

export type ItemBody =
  | {
      readonly type: 'prompt'
      readonly blocks: readonly PromptBlock[]
      readonly automatic?: boolean
      readonly midTurn?: boolean
      readonly context?: string
    }
  | { readonly type: 'text'; readonly text: string; readonly done: boolean }
  | { readonly type: 'reasoning'; readonly text: string; readonly done: boolean }
  | ToolBody
  | { readonly type: 'update'; readonly update: TranscriptUpdate }
  | { readonly type: 'changes'; readonly files: readonly FileChange[] }
  | { readonly type: 'finish'; readonly reason: string; readonly usage?: Usage; readonly failure?: Failure }

/** One row of a transcript. */
export type TranscriptItem = Placed & ItemBody
export type ItemOf<Type extends ItemBody['type']> = Extract<TranscriptItem, { type: Type }>

/** Some neighbouring items of a session as they were at `seq`, when it had `itemCount` items. */
export interface TranscriptPage {
  readonly items: readonly TranscriptItem[]
  readonly itemCount: number
  readonly seq: number
}
