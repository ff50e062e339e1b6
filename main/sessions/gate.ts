import { Effect, Stream } from 'effect'
import type { ToolRequest } from '../../common/approvals.ts'
import type { WeftError } from '../../common/errors.ts'
import { callLabel } from '../../common/transcript/call-label.ts'
import type { AgentPart, Approval } from '../../common/transcript/index.ts'
import { SessionStore } from '../history/index.ts'
import type { PermissionCallback } from '../kit/index.ts'
import { Approvals, type Decision, SandboxPolicy } from '../policy/index.ts'
import type { Recorder } from './recorder.ts'
import { watchRefusals } from './refusals.ts'

/** Puts a session's tool calls before the policy, and records what it said. */
export interface Gate {
  readonly onPermission: PermissionCallback
  /** Follows the agent's parts, to report the calls that ran without asking and what the sandbox refused. Call it after they are added to the recorder. */
  watch(parts: readonly AgentPart[]): Effect.Effect<void>
  /** Gives the rule's rejection at which the agent ended its turn, if it did. ACP's answer has no room for a reason. */
  endTurn(): string | undefined
}

export const makeGate = Effect.fnUntraced(function* (
  sessionId: string,
  recorder: Recorder,
  interject: (text: string) => Effect.Effect<void, WeftError>,
) {
  const approvals = yield* Approvals
  const store = yield* SessionStore
  const refusals = yield* watchRefusals(sessionId, recorder)
  const unasked = new Map<string, ToolRequest & { ran?: boolean }>()
  /** The calls that asked. One that outlasts its turn stays here, so that it is not taken for unasked when it ends. */
  const asked = new Map<string, 'running' | 'ended'>()
  let stoppedBy: string | undefined

  yield* Effect.forkScoped(
    Stream.runForEach((yield* SandboxPolicy).notes(sessionId), (note) => Effect.ignore(interject(note), { log: true })),
  )

  const record = (toolCallId: string, approval: Approval): void =>
    recorder.add([{ type: 'approval', toolCallId, approval }])

  const placed = Effect.fnUntraced(function* (toolCallId: string, request: ToolRequest) {
    yield* recorder.flush
    return { ...request, item: recorder.itemOf(toolCallId), session: yield* store.get(sessionId) }
  })

  function noteRejection(request: ToolRequest, { denied, reason, note }: Decision): Effect.Effect<void, WeftError> {
    stoppedBy = denied ? `My permission policy rejected this call: ${callLabel(request)}\n${reason}` : undefined
    return note ? interject(`I rejected this call: ${callLabel(request)}\n${note}`) : Effect.void
  }

  const onPermission: PermissionCallback = Effect.fnUntraced(function* ({ toolCall, allowOptionId }) {
    const { callId, toolName: name, title, rawInput: input, detail } = toolCall
    const request = { name, title, input, detail }
    asked.set(callId, 'running')
    unasked.delete(callId)
    const onWaiting = (reason: string): void => record(callId, { state: 'waiting', reason })
    const call = { ...(yield* placed(callId, request)), allowsOnce: allowOptionId !== undefined, onWaiting }
    const decision = yield* approvals
      .decide(call)
      .pipe(
        Effect.onInterrupt(() =>
          Effect.sync(() => record(callId, { state: 'withdrawn', reason: 'The request was withdrawn.' })),
        ),
      )
    record(callId, { state: decision.allowed ? 'allowed' : 'rejected', by: decision.by, reason: decision.reason })
    if (decision.allowed && allowOptionId !== undefined) {
      if (detail.kind !== 'search') return { optionId: allowOptionId }
      // The bundled search tools skip what the rules hide at this moment.
      const { hiddenPaths, hiddenAnywhere } = yield* approvals.restrictions(call.session)
      return { optionId: allowOptionId, meta: { weft: { hiddenPaths: [...hiddenPaths, ...hiddenAnywhere] } } }
    }
    yield* noteRejection(request, decision)
    return decision.by === 'policy'
      ? { meta: { reason: `The permission policy rejected this call. ${decision.reason}` } }
      : undefined
  })

  const report = Effect.fnUntraced(
    function* (toolCallId: string, request: ToolRequest) {
      const reason = yield* approvals.observe(yield* placed(toolCallId, request))
      if (reason) record(toolCallId, { state: 'flagged', reason })
    },
    Effect.catch((error) => Effect.logWarning(error.message)),
  )

  /** Gives the call that this part ends, if it ran unasked. */
  function follow(part: AgentPart): readonly [string, ToolRequest] | undefined {
    if (part.type === 'tool-input-start' || (part.type === 'text-delta' && part.delta.trim())) stoppedBy = undefined
    if (!('toolCallId' in part)) return undefined
    const id = part.toolCallId
    if (asked.has(id)) {
      if (part.type === 'tool-output-available' || part.type === 'tool-output-error') asked.set(id, 'ended')
      return undefined
    }
    const call = unasked.get(id)
    if (part.type === 'tool-input-start' || part.type === 'tool-input-available') {
      const { input, detail = { kind: 'other' } } = part.type === 'tool-input-available' ? part : {}
      unasked.set(id, { name: part.toolName, title: part.title, input, detail, ran: call?.ran })
    } else if (call && part.type === 'tool-output-partial') {
      call.ran = true
    } else if (call && unasked.delete(id)) {
      // A failure with no output and no exit status is a call that the agent itself refused to run.
      if (
        call.ran ||
        part.type === 'tool-output-available' ||
        (part.type === 'tool-output-error' && part.exitCode !== undefined)
      )
        return [id, call]
    }
    return undefined
  }

  const gate: Gate = {
    onPermission,
    watch(parts) {
      const ran = parts.map(follow).filter((call) => call !== undefined)
      const reported = Effect.forEach(ran, (call) => report(...call), { discard: true })
      return Effect.andThen(Effect.ignore(refusals.watch(parts)), reported)
    },
    endTurn() {
      approvals.endTurn(sessionId)
      refusals.endTurn()
      const taken = stoppedBy
      stoppedBy = undefined
      for (const [id, status] of asked) if (status === 'ended') asked.delete(id)
      return taken
    },
  }
  return gate
})
