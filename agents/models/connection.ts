import type { Message, ModelStreamEvent, StreamOptions } from '@strands-agents/sdk'

interface CallOptions extends StreamOptions {
  readonly cancelSignal: AbortSignal
  /** Says that the model is writing something that makes no event yet. */
  onProgress(): void
}

/** A provider's client for one model. */
export interface Connection {
  /** How many tokens fit, where Strands knows the model. */
  readonly contextWindow?: number
  stream(messages: Message[], options: CallOptions): AsyncIterable<ModelStreamEvent>
}
