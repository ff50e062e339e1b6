import { Effect } from 'effect'
import type { Dialect } from '../profiles/dialect.ts'
import type { ToolCall } from '../translate/tool-call.ts'
import type { PermissionCallback, PermissionDecision, PermissionOption, PermissionRequest } from '../types/requests.ts'
import { defined, type Json, objects, oneOf, string } from '../wire/json.ts'
import type { Asking } from './open-request.ts'

const KINDS = ['allow_once', 'allow_always', 'reject_once', 'reject_always'] as const

export const PERMISSION_CANCELLED: Json = { outcome: { outcome: 'cancelled' } }

function optionsIn(list: unknown): PermissionOption[] {
  return objects(list).flatMap((option) => {
    const [optionId, kind] = [string(option.optionId), oneOf(KINDS, option.kind)]
    return optionId !== undefined && kind ? [{ optionId, kind, name: string(option.name) ?? optionId }] : []
  })
}

export function askPermission(
  session: Pick<PermissionRequest, 'sessionId' | 'sessionKey'>,
  call: ToolCall,
  offered: unknown,
  dialect: Dialect,
  callback: PermissionCallback | undefined,
): Asking<PermissionDecision> {
  const options = optionsIn(offered)
  const ofKind = (kind: PermissionOption['kind']): PermissionOption[] =>
    options.filter((option) => option.kind === kind)
  const allow = ofKind('allow_once').find(({ optionId }) => optionId === dialect.allowOnceId) ?? ofKind('allow_once')[0]
  // With no one-time rejection on offer, `cancelled` denies the call without the agent remembering anything.
  const [reject] = ofKind('reject_once')
  const { toolName, detail, input } = call.description
  const request = defined({
    sessionId: session.sessionId,
    sessionKey: session.sessionKey,
    toolCall: defined({
      callId: call.toolCallId,
      toolName,
      detail,
      title: call.title,
      kind: call.kind,
      rawInput: input,
    }),
    options,
    allowOptionId: allow?.optionId,
    rejectOptionId: reject?.optionId,
  })
  const resultOf = (decision: PermissionDecision | undefined): Json => {
    const { optionId, outcome } = { ...decision } as { optionId?: string; outcome?: string }
    const chosen =
      outcome === 'cancelled' ? undefined : (options.find((option) => option.optionId === optionId) ?? reject)
    call.openRequest = undefined
    call.refused = !chosen?.kind.startsWith('allow')
    const result = chosen ? { outcome: { outcome: 'selected', optionId: chosen.optionId } } : PERMISSION_CANCELLED
    return decision?.meta ? { ...result, _meta: decision.meta } : result
  }
  return {
    decide: () => callback?.(request) ?? Effect.undefined,
    resultOf,
    dropped: () => resultOf({ outcome: 'cancelled' }),
  }
}
