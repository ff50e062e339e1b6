import { Context, type Effect, type Stream } from 'effect'
import type { PendingRequest, ToolRequest, UserAnswer } from '../../common/approvals.ts'
import type { WeftError } from '../../common/errors.ts'
import type { SessionRecord } from '../../common/sessions.ts'

export interface SessionCall extends ToolRequest {
  readonly session: SessionRecord
  readonly toolCallId: string
  /** The call's index in the transcript. */
  readonly item: number
}

export interface Decision {
  readonly allowed: boolean
  readonly by: 'policy' | 'user'
  /** One sentence, for the transcript and for the agent. */
  readonly reason: string
  readonly note?: string
}

/** What to pass down to an agent. Globs are relative to the session's folder unless absolute. */
export interface Restrictions {
  /** The commands of deny rules, in the rules' own spelling: `git push *`. */
  readonly deniedCommands: readonly string[]
  readonly deniedReads: readonly string[]
  readonly deniedChanges: readonly string[]
  /** Protected files and the paths of ask rules, which the agent must ask about before it reads them. */
  readonly askedReads: readonly string[]
  /** What the bundled search tools skip. */
  readonly hiddenPaths: readonly string[]
}

export class Approvals extends Context.Service<
  Approvals,
  {
    /** Judges a request, asks the user if need be, and logs the result before it returns. Interrupt it to withdraw. */
    decide(call: SessionCall & { readonly onWaiting: (reason: string) => void }): Effect.Effect<Decision>
    /** Logs a call that ran without asking. Gives the reason when a rule would have denied it. */
    observe(call: SessionCall): Effect.Effect<string | undefined>
    /** The waiting requests of all sessions, oldest first: now, and after each change. */
    readonly pending: Stream.Stream<readonly PendingRequest[]>
    /** Does nothing when the request no longer waits. `nobody` rejects it because there is no one to ask. */
    answer(requestId: string, answer: UserAnswer | 'nobody'): Effect.Effect<void, WeftError>
    restrictions(session: Pick<SessionRecord, 'agent' | 'cwd' | 'project' | 'worktree'>): Effect.Effect<Restrictions>
  }
>()('weft/Approvals') {}
