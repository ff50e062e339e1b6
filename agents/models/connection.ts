import type { Message, ModelStreamEvent, StreamOptions } from '@strands-agents/sdk'
import type { ModelFacts } from './facts.ts'

export interface CallOptions extends StreamOptions {
  readonly cancelSignal: AbortSignal
  readonly facts: ModelFacts
  /** One of the efforts in `facts`. Without it, nothing is said about reasoning. */
  readonly effort?: string
  /** Says that the model is writing something that makes no event yet. */
  onProgress(this: void): void
  /** For a server that says what an answer cost, in US dollars. */
  onCost(this: void, amount: number): void
}

/** Asks one model for one answer, in its provider's format. */
export type Connection = (messages: Message[], options: CallOptions) => AsyncIterable<ModelStreamEvent>
