import { RequestError } from '@agentclientprotocol/sdk'

const INTERNAL_ERROR = -32603

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error))

/** The SDK would answer "Internal error" and bury the reason. Strands wraps what a model throws, hence the causes. */
export function toRequestError(error: unknown): RequestError {
  for (let link = error; link instanceof Error; link = link.cause) if (link instanceof RequestError) return link
  return new RequestError(INTERNAL_ERROR, messageOf(error))
}
