import type { Effect } from 'effect'
import type { Answer, Question } from '../../../common/sessions.ts'
import type { ToolDetail } from '../../../common/transcript/index.ts'

export interface PermissionOption {
  readonly optionId: string
  readonly name: string
  readonly kind: 'allow_once' | 'allow_always' | 'reject_once' | 'reject_always'
}

/** The agent asks to be allowed a call. `toolCall` merges all that it has said about the call. */
export interface PermissionRequest {
  readonly sessionId: string
  readonly sessionKey?: string
  readonly toolCall: {
    readonly callId: string
    readonly toolName: string
    readonly detail: ToolDetail
    readonly title?: string
    readonly kind?: string
    readonly rawInput?: unknown
  }
  readonly options: readonly PermissionOption[]
  /** The option that allows this call and no other. Missing when the agent offers only lasting grants. */
  readonly allowOptionId?: string
  /** The option that rejects this call and no other. */
  readonly rejectOptionId?: string
}

/** An id that the request did not offer counts as no answer, and no answer is a denial. */
export type PermissionDecision = ({ readonly optionId?: string } | { readonly outcome: 'cancelled' }) & {
  /** Sent as the answer's `_meta`. The bridge tells its model the `reason` of a rejection. */
  readonly meta?: Readonly<Record<string, unknown>>
}

/**
 * Runs while the turn waits. It is interrupted when the turn is cancelled or ends, and when the agent withdraws the
 * request. `undefined`, a failure and a defect all deny.
 */
export type PermissionCallback = (request: PermissionRequest) => Effect.Effect<PermissionDecision | undefined, unknown>

/** `sessionId` is missing when the question belongs to no session, as during a login. */
export interface QuestionRequest extends Question {
  readonly sessionId?: string
  readonly sessionKey?: string
}

/** Gives the answers by field name, or `undefined` to decline. It is interrupted as a permission callback is. */
export type QuestionCallback = (
  question: QuestionRequest,
) => Effect.Effect<Readonly<Record<string, Answer>> | undefined, unknown>
