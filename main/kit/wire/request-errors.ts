import { AcpRequestFailed, AuthRequired } from '../errors.ts'
import type { AuthMethodInfo } from '../types/agent.ts'
import { at, oneOf, parseObject, string } from './json.ts'
import { resetTimeIn } from './reset-time.ts'
import { ErrorCode, type RpcError } from './rpc.ts'

const HTTP_UNAUTHORIZED = 401
const HTTP_TOO_MANY_REQUESTS = 429
const QUOTA_EXCEEDED = -32003
const KINDS = ['login', 'limit', 'network'] as const
const FIXES = ['agents', 'models'] as const

/** Several agents pass on the model provider's whole JSON response as their message. */
export const readableError = (text: string): string => string(at(parseObject(text), 'error', 'message')) ?? text.trim()

function causeOf({ code, message, data }: RpcError): string {
  const stated = readableError(message.replace(/^Internal error(: |$)/, ''))
  const details = string(data) ?? string(at(data, 'details')) ?? string(at(data, 'message')) ?? ''
  if (stated.includes(details)) return stated || `The agent reported error ${code} and gave no reason.`
  return stated ? `${stated}: ${readableError(details)}` : readableError(details)
}

/** Most agents give a provider's failure as text alone, so its usual wordings count too. */
function kindOf({ code, data }: RpcError, cause: string): AcpRequestFailed['kind'] {
  const stated = oneOf(KINDS, at(data, 'kind'))
  if (stated) return stated
  if (code === QUOTA_EXCEEDED || code === HTTP_TOO_MANY_REQUESTS) return 'limit'
  const limited = /(usage|rate)[ _]limit|hit your [\w -]*limit|quota (exceeded|exhausted)|too many requests|\b429\b/i
  if (limited.test(cause)) return 'limit'
  const unreachable =
    /\bE(CONNREFUSED|CONNRESET|NOTFOUND|TIMEDOUT|AI_AGAIN)\b|fetch failed|connection error|stream disconnected/i
  return unreachable.test(cause) ? 'network' : undefined
}

export function requestError(
  method: string,
  error: RpcError,
  agent: { readonly name: string; readonly authMethods: readonly AuthMethodInfo[] },
): AuthRequired | AcpRequestFailed {
  const { code, data } = error
  const cause = causeOf(error)
  if (code !== ErrorCode.authRequired && code !== HTTP_UNAUTHORIZED) {
    const fix = oneOf(FIXES, at(data, 'fix'))
    const resetsAt = Date.parse(string(at(data, 'resetsAt')) ?? '') || resetTimeIn(cause)
    return new AcpRequestFailed({ message: cause, method, code, data, fix, kind: kindOf(error, cause), resetsAt })
  }
  const reason = cause.replace(/^Authentication required[:.]? ?/, '')
  return new AuthRequired({ message: `${agent.name} needs a login. ${reason}`.trim(), authMethods: agent.authMethods })
}
