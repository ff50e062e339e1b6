import type { Deferred, Effect } from 'effect'
import type { WeftError } from '../../common/errors.ts'
import type { TurnResult } from '../../common/turns.ts'
import type { Prompt, Turn } from '../history/index.ts'
import type { Gate } from './gate.ts'
import type { LiveState } from './live-state.ts'
import type { Questions } from './questions.ts'
import type { Recorder } from './recorder.ts'

/** What a session's runner shares with its turns and its link to the agent. */
export interface RunnerParts {
  readonly id: string
  readonly state: LiveState
  readonly recorder: Recorder
  readonly gate: Gate
  readonly questions: Questions
}

/** `interrupted` is for when Weft quits. */
export type StopReason = 'cancelled' | 'interrupted'

export type TurnEvent = { readonly sessionId: string; readonly turnId: string } & (
  | { readonly type: 'started'; readonly automatic: boolean }
  /** `last`: no turn is queued behind it. */
  | { readonly type: 'ended'; readonly result: TurnResult; readonly last: boolean }
)

/** The turn that a runner is starting or running. */
export interface ActiveTurn {
  readonly turn: Turn
  readonly stop: Deferred.Deferred<StopReason>
  readonly takeUrgent: Effect.Effect<Turn | undefined, WeftError>
  readonly onTurn: (event: TurnEvent) => void
  /** Set while the agent has the prompt. It passes the urgent prompts of the queue on to the agent. */
  sendUrgent?: () => void
}

export const STOPPED_EARLY = { message: 'Stopped before the prompt was sent.' }

export const ownPrompt = (text: string): Prompt => ({ blocks: [{ type: 'text', text }], automatic: true })
