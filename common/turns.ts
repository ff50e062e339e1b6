import type { Failure } from './transcript/index.ts'

/**
 * A turn is `queued` behind another, `starting` while its agent is brought up, `running` once its prompt is in the
 * journal, and then `ended`. Stop, a failure or the end of Weft's process leaves those that had not run `held` until
 * the user resumes them.
 */
export type TurnState = 'queued' | 'held' | 'starting' | 'running' | 'ended'

/** How a turn came out. Only a `held` turn can still run, and then gets another result. */
export type TurnResult =
  /** `reason` is an ACP stop reason, or `stopped_by_rule`. */
  | { readonly outcome: 'answered'; readonly reason: string }
  /** `refused`: the agent did nothing with the prompt, so it can be sent again as it is. */
  | { readonly outcome: 'failed'; readonly failure: Failure; readonly refused: boolean }
  /** By the user. */
  | { readonly outcome: 'stopped' }
  /** Weft quit or was killed. */
  | { readonly outcome: 'interrupted'; readonly refused: boolean }
  /** `failure` is why it could not start, if it was its turn. */
  | { readonly outcome: 'held'; readonly failure?: Failure }
  /** It was taken out of the queue, or its session was deleted. */
  | { readonly outcome: 'removed' }

/** A turn whose prompt is not in the journal yet. */
export interface QueuedPrompt {
  readonly id: string
  readonly state: Exclude<TurnState, 'running' | 'ended'>
  readonly preview: string
}

export interface AcceptedPrompt {
  readonly turnId: string
  /** It waits for another turn to end. */
  readonly queued: boolean
}

/** What Weft tells an agent ahead of its next prompt: an `account` of a conversation that it was not in, or a `fact`. */
export interface AgentNote {
  readonly kind: 'account' | 'fact'
  readonly text: string
}
