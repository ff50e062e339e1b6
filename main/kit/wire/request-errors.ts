import { AcpRequestFailed, AuthRequired } from '../errors.ts'
import type { AuthMethodInfo } from '../types/agent.ts'
import { at, oneOf, parseObject, string } from './json.ts'
import { ErrorCode, type RpcError } from './rpc.ts'

const HTTP_UNAUTHORIZED = 401
const FIXES = ['agents', 'models'] as const

/** Several agents pass on the model provider's whole JSON response as their message. */
export const readableError = (text: string): string => string(at(parseObject(text), 'error', 'message')) ?? text.trim()

function causeOf({ code, message, data }: RpcError): string {
  const stated = readableError(message.replace(/^Internal error(: |$)/, ''))
  const details = string(data) ?? string(at(data, 'details')) ?? string(at(data, 'message')) ?? ''
  if (stated.includes(details)) return stated || `The agent reported error ${code} and gave no reason.`
  return stated ? `${stated}: ${readableError(details)}` : readableError(details)
}

export function requestError(
  method: string,
  error: RpcError,
  agent: { readonly name: string; readonly authMethods: readonly AuthMethodInfo[] },
): AuthRequired | AcpRequestFailed {
  const { code, data } = error
  const cause = causeOf(error)
  if (code !== ErrorCode.authRequired && code !== HTTP_UNAUTHORIZED) {
    return new AcpRequestFailed({ message: cause, method, code, data, fix: oneOf(FIXES, at(data, 'fix')) })
  }
  const reason = cause.replace(/^Authentication required[:.]? ?/, '')
  return new AuthRequired({ message: `${agent.name} needs a login. ${reason}`.trim(), authMethods: agent.authMethods })
}
