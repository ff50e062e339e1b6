import { Context, type Effect } from 'effect'
import type { WeftError } from '../../common/errors.ts'
import type { SessionRecord } from '../../common/sessions.ts'
import type { FileChange, TranscriptUpdate } from '../../common/transcript/index.ts'

export interface TurnChanges {
  /** Paths are relative to the session's folder. */
  readonly files: readonly FileChange[]
  readonly notices: readonly Extract<TranscriptUpdate, { kind: 'notice' }>[]
}

/** What a session's life means for its files. */
export class Workspace extends Context.Service<
  Workspace,
  {
    /** Waits until an agent can work in the session's folder: a worktree is brought back and set up. */
    ready(session: SessionRecord): Effect.Effect<void, WeftError>
    /** Gets ready, and takes a checkpoint for the prompt at index `item`. A failed checkpoint is reported after the turn. */
    beforeTurn(session: SessionRecord, prompt: { item: number; text: string }): Effect.Effect<void, WeftError>
    afterTurn(session: SessionRecord): Effect.Effect<TurnChanges>
    /** Call it before the session is deleted. */
    forget(session: SessionRecord): Effect.Effect<void>
  }
>()('weft/Workspace') {}
