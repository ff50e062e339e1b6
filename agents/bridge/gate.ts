import type { PermissionOption, RequestPermissionResponse, ToolCall } from '@agentclientprotocol/sdk'
import type { Tool } from '@strands-agents/sdk'
import { fieldsOf, STRUCTURED_OUTPUT } from './call-description.ts'
import type { Mode, PermissionDecision, PermissionPolicy } from './config.ts'
import { isSubAgent } from './sub-agents.ts'

const options: PermissionOption[] = [
  { optionId: 'allow_once', kind: 'allow_once', name: 'Allow' },
  { optionId: 'allow_always', kind: 'allow_always', name: 'Always allow' },
  { optionId: 'reject_once', kind: 'reject_once', name: 'Reject' },
  { optionId: 'reject_always', kind: 'reject_always', name: 'Always reject' },
]

export const oneTimeOptions = options.filter(({ kind }) => kind.endsWith('_once'))

const SAFE_METHODS = new Set<unknown>([undefined, 'GET', 'HEAD', 'get', 'head'])
const REJECTED = 'The user rejected this call, so it did not run. Do not try to do the same by other means.'

export interface GateRequest {
  readonly call: ToolCall
  readonly tool: Tool
  /** The call has passed once and now wants more, which no earlier answer covers. */
  readonly again?: boolean
  ask(options: PermissionOption[]): Promise<RequestPermissionResponse>
}

export function changesNothing({ call, tool }: Pick<GateRequest, 'call' | 'tool'>): boolean {
  if (call.kind === 'fetch') return SAFE_METHODS.has(fieldsOf(call.rawInput).method)
  if (call.kind === 'read' || call.kind === 'search' || call.kind === 'think') return true
  // A sub-agent does nothing by itself, and each of its calls comes here.
  return isSubAgent(tool) || (call.kind === 'other' && tool.toolSpec.annotations?.readOnlyHint === true)
}

/** Decides whether a call may run. It remembers "always" only for as long as the session is live. */
export class Gate {
  readonly #policy?: PermissionPolicy
  readonly #mode: () => Mode
  readonly #remembered = new Map<string, PermissionDecision>()
  #queue: Promise<unknown> = Promise.resolve()

  constructor(policy: PermissionPolicy | undefined, mode: () => Mode) {
    this.#policy = policy
    this.#mode = mode
  }

  /** Rejects, with a reason for the model, unless the call may run. */
  async pass(request: GateRequest): Promise<void> {
    if (this.#isAllowed(request)) return
    // One question at a time, so that "always" also answers the calls that are waiting.
    const answered = this.#queue.then(() => this.#isAllowed(request) || this.#ask(request))
    this.#queue = answered.catch(() => {})
    await answered
    // The mode may have changed while the question was open.
    this.#isAllowed(request)
  }

  /** Throws for a call that is denied, and is false for one that must ask. */
  #isAllowed(request: GateRequest): boolean {
    const name = request.tool.name
    if (name === STRUCTURED_OUTPUT && request.call.kind === 'think') return true
    const mode = this.#mode()
    if (mode.readOnly && !changesNothing(request)) {
      throw new Error(`${name} did not run: ${mode.name} mode allows no changes. Describe what you would do instead.`)
    }
    const { tools = {}, default: fallback = 'allow' } = mode.permissions ?? this.#policy ?? {}
    // An MCP tool has two names if the model could not take its own.
    const listed = [request.call.name ?? name, name].find((one) => Object.hasOwn(tools, one))
    const decision = listed ? tools[listed] : fallback
    if (decision === 'allow') return true
    if (decision !== 'ask') throw new Error(`${name} did not run: the permission policy denies it.`)
    const remembered = this.#remembered.get(name)
    if (remembered === 'deny') throw new Error(REJECTED)
    return remembered === 'allow' && !request.again
  }

  async #ask(request: GateRequest): Promise<unknown> {
    const { outcome, _meta } = await request.ask(options)
    const answer = outcome.outcome === 'selected' ? outcome.optionId : undefined
    if (answer === 'allow_always') return this.#remembered.set(request.tool.name, 'allow')
    if (answer === 'reject_always') this.#remembered.set(request.tool.name, 'deny')
    if (answer === 'allow_once') return
    // A client that answers by a rule, and not by asking its user, can say so.
    throw new Error(typeof _meta?.reason === 'string' && _meta.reason ? _meta.reason : REJECTED)
  }
}
