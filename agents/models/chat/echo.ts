import type { ContentBlock } from '@strands-agents/sdk'

export interface ReasoningDetail {
  type?: string
  index?: number
  text?: string
  summary?: string
}

/**
 * What a server wants back with an answer, or it refuses the next request. It travels as the signature of a reasoning
 * block, which reaches no other model.
 */
export interface Echo {
  /** Where the server put its reasoning, and so where it expects to get it back. */
  readonly field?: string
  /** OpenRouter's. */
  readonly reasoning_details: ReasoningDetail[]
  /** Gemini's `extra_content` of each call, in the order of the calls. */
  readonly extras: unknown[]
}

/** A detail that holds text is streamed in pieces, and its signature is good only for the whole. */
export function addDetail(details: ReasoningDetail[], piece: ReasoningDetail): void {
  const last = details.at(-1)
  const field = piece.type === 'reasoning.text' ? 'text' : piece.type === 'reasoning.summary' ? 'summary' : undefined
  if (!field || !last || last.type !== piece.type || last.index !== piece.index) return void details.push({ ...piece })
  const given = Object.fromEntries(Object.entries(piece).filter(([, value]) => value))
  Object.assign(last, given, { [field]: (last[field] ?? '') + (piece[field] ?? '') })
}

export const asSignature = (echo: Echo): string | undefined =>
  echo.field || echo.reasoning_details.length > 0 || echo.extras.some(Boolean) ? JSON.stringify(echo) : undefined

export function echoIn(content: readonly ContentBlock[]): Partial<Echo> {
  const signature = content.filter((block) => block.type === 'reasoningBlock').at(-1)?.signature
  return signature ? (JSON.parse(signature) as Echo) : {}
}
