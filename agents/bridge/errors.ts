import { RequestError } from '@agentclientprotocol/sdk'

const INTERNAL_ERROR = -32603

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error))

/** By name, which holds even when the agent comes from another copy of Strands. */
export const isCausedBy = (error: unknown, name: string): boolean =>
  error instanceof Error && (error.name === name || isCausedBy(error.cause, name))

/** The SDK would answer "Internal error" and bury the reason. Strands wraps what a model throws, hence the causes. */
export function toRequestError(error: unknown): RequestError {
  for (let link = error; link instanceof Error; link = link.cause) if (link instanceof RequestError) return link
  return new RequestError(INTERNAL_ERROR, messageOf(error))
}
