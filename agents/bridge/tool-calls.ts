import type { ToolCall, ToolCallContent, ToolCallUpdate } from '@agentclientprotocol/sdk'
import type {
  BeforeToolCallEvent,
  Interrupt,
  LocalAgent,
  Tool,
  ToolContext,
  ToolResultBlock,
  ToolStreamEvent,
  ToolStreamGenerator,
  ToolUseBlock,
} from '@strands-agents/sdk'
import { untilAborted } from './abortable.ts'
import type { Describer } from './call-description.ts'
import type { DescribedTool } from './config.ts'
import { resultContent, textContent } from './content.ts'
import { noteForCall } from './early-end.ts'
import { changesNothing, type Gate, oneTimeOptions } from './gate.ts'
import { LiveOutput } from './live-output.ts'
import type { Peer } from './peer.ts'
import { isFromSubAgent, isSubAgent } from './sub-agents.ts'
import type { Transcript } from './transcript.ts'

export interface TurnServices {
  readonly peer: Peer
  readonly signal: AbortSignal
  readonly gate: Gate
  readonly describe: Describer
  readonly transcript: Transcript
  /** The ids that the session has used. Some models use the same one again. */
  readonly callIds: Set<string>
}

interface CallServices extends TurnServices {
  /** Whether this agent should hear from the user before it starts another call. */
  hasMessageFor(this: void, agent: LocalAgent): boolean
  /** A call that may change something is about to start. */
  beforeChange(this: void, call: ToolCall): Promise<void>
}

interface OpenCall {
  readonly agent: LocalAgent
  readonly toolUseId: string
  state: ToolCall
  /** Set while the tool runs. */
  tool?: Tool
  output?: LiveOutput
  permissionMeta?: Record<string, unknown>
}

const SUPERSEDED = 'This call did not run, because the user sent a message first. Make it again if it still fits.'

const describesItself = (tool: Tool): tool is DescribedTool => 'describeCall' in tool

/** The tool calls of one turn, a sub-agent's included. Each is announced once, passes the gate, and is closed once. */
export class ToolCalls {
  readonly #turn: CallServices
  readonly #open = new Set<OpenCall>()
  /** A sub-agent's tool streams through its parent's, and its output belongs to the inner call alone. */
  readonly #shown = new WeakSet<ToolStreamEvent>()
  readonly #ended = new AbortController()

  constructor(turn: CallServices) {
    this.#turn = turn
  }

  /** The model has begun a call, and its input is still to come. */
  announce(agent: LocalAgent, toolUseId: string, name: string, input: unknown = {}): OpenCall {
    const { callIds, describe, peer } = this.#turn
    const toolCallId = callIds.has(toolUseId) ? `${toolUseId}-${callIds.size}` : toolUseId
    callIds.add(toolCallId)
    const call: OpenCall = { agent, toolUseId, state: { toolCallId, status: 'pending', ...describe(name, input) } }
    this.#open.add(call)
    peer.send({ sessionUpdate: 'tool_call', ...call.state })
    return call
  }

  /** The model has written the whole call. The client hears of it once the hooks, which can change it, have run. */
  noteInput(agent: LocalAgent, { toolUseId, name, input }: ToolUseBlock): void {
    const call = this.#find(agent, toolUseId)
    if (call) call.state = { ...call.state, ...this.#turn.describe(name, input) }
  }

  /** Puts the question of a hook, an intervention or a tool to the user. Its id names the call that it is about, if any. */
  async confirm({ id, name, reason }: Interrupt): Promise<boolean> {
    const { peer, signal } = this.#turn
    signal.throwIfAborted()
    const call = [...this.#open].find(({ toolUseId }) => id.includes(`:${toolUseId}:`))?.state
    const question = { toolCallId: id, rawInput: reason, ...call, title: typeof reason === 'string' ? reason : name }
    const { outcome } = (await peer.ask(question, oneTimeOptions, signal).catch(() => undefined)) ?? {}
    signal.throwIfAborted()
    return outcome?.outcome === 'selected' && outcome.optionId === 'allow_once'
  }

  /**
   * Every hook and intervention has had its say, and the agent waits at this event. Asking here would also hold back
   * the calls that are already running, so the tool is swapped for one that asks first.
   */
  intercept(event: BeforeToolCallEvent): void {
    const {
      agent,
      toolUse: { toolUseId, name, input },
    } = event
    const call = this.#find(agent, toolUseId) ?? this.announce(agent, toolUseId, name, input)
    const tool = event.selectedTool ?? agent.toolRegistry.get(name) ?? event.tool
    if (event.cancel || !tool) return this.#update(call, this.#turn.describe(name, input))
    const stream = (context: ToolContext): ToolStreamGenerator => this.#run(call, tool, context)
    event.selectedTool = new Proxy(tool, {
      get: (target, key): unknown => (key === 'stream' ? stream : Reflect.get(target, key)),
    })
  }

  /** Denied and unknown tools have no `error`, so only the status tells of a failure. */
  finish(agent: LocalAgent, result: ToolResultBlock): void {
    const call = this.#find(agent, result.toolUseId)
    if (call) this.#close(call, result.status === 'error' ? 'failed' : 'completed', resultContent(result))
  }

  /** Closes the calls that will never have a result: all of them, or those of one agent. */
  abandon(reason: string, agent?: LocalAgent): void {
    for (const call of this.#open)
      if (!agent || call.agent === agent) this.#close(call, 'failed', [textContent(reason)])
  }

  /** A sub-agent that is left running can still do what needs no question. */
  end(): void {
    this.#ended.abort(new Error('This call did not run: the turn is over, so the user cannot be asked.'))
    const { signal } = this.#turn
    this.abandon(signal.aborted ? noteForCall(signal) : 'The turn ended before this call did.')
  }

  setRawOutput(toolUseId: string, rawOutput: unknown): void {
    const call = this.#running(toolUseId)
    if (call) call.state = { ...call.state, rawOutput }
  }

  permissionMeta(toolUseId: string): Record<string, unknown> | undefined {
    return this.#running(toolUseId)?.permissionMeta
  }

  async askAgain(toolUseId: string, change: Partial<ToolCall>): Promise<void> {
    const call = this.#running(toolUseId)
    if (!call?.tool) throw new Error('This call is no longer running.')
    await this.#pass(call, call.tool, change)
  }

  async *#run(call: OpenCall, tool: Tool, context: ToolContext): ToolStreamGenerator {
    const { describe, signal } = this.#turn
    const { input } = context.toolUse
    try {
      try {
        call.state = { ...call.state, ...describe(tool.name, input) }
        if (describesItself(tool)) call.state = { ...call.state, ...(await tool.describeCall(input)) }
      } finally {
        this.#update(call, call.state)
      }
      this.#assertStillWanted(call)
      await this.#pass(call, tool)
      if (!changesNothing({ call: call.state, tool })) await this.#turn.beforeChange(call.state)
      signal.throwIfAborted()
      this.#update(call, { status: 'in_progress' })
      call.tool = tool
      // A sub-agent that is left behind stays locked for good. It stops by itself, and soon.
      let holdsAgent = isSubAgent(tool)
      const observe = (event: ToolStreamEvent): void => {
        holdsAgent ||= isFromSubAgent(event)
        this.#show(call, event)
      }
      return yield* untilAborted(tool.stream(context), signal, observe, () => holdsAgent)
    } catch (error) {
      throw signal.aborted ? new Error(noteForCall(signal)) : error
    }
  }

  #show(call: OpenCall, event: ToolStreamEvent): void {
    if (typeof event.data !== 'string' || this.#shown.has(event)) return
    this.#shown.add(event)
    call.output ??= new LiveOutput(this.#turn.peer.takesOutputDeltas, (fields) => this.#send(call, fields))
    call.output.add(event.data)
  }

  #assertStillWanted({ agent }: OpenCall): void {
    if (this.#turn.hasMessageFor(agent)) throw new Error(SUPERSEDED)
  }

  /** `change` is what a running call now wants beyond what was allowed. */
  async #pass(call: OpenCall, tool: Tool, change?: Partial<ToolCall>): Promise<void> {
    const { gate, peer, signal, transcript } = this.#turn
    const asked = { ...call.state, ...change }
    await transcript.flush()
    await gate.pass({
      call: asked,
      tool,
      again: change !== undefined,
      ask: async (options) => {
        const withdrawn = AbortSignal.any([signal, this.#ended.signal])
        withdrawn.throwIfAborted()
        this.#assertStillWanted(call)
        const response = await peer.ask(asked, options, withdrawn)
        call.permissionMeta = response._meta ?? undefined
        return response
      },
    })
    signal.throwIfAborted()
  }

  #find(agent: LocalAgent, toolUseId: string): OpenCall | undefined {
    return [...this.#open].find((call) => call.agent === agent && call.toolUseId === toolUseId)
  }

  #running(toolUseId: string): OpenCall | undefined {
    return [...this.#open].findLast((call) => call.tool && call.toolUseId === toolUseId)
  }

  #close(call: OpenCall, status: 'completed' | 'failed', result: ToolCallContent[]): void {
    call.output?.flush()
    // A diff that was never made would read as a change.
    const diffs = status === 'completed' ? (call.state.content ?? []).filter(({ type }) => type === 'diff') : []
    const content = [...diffs, ...result]
    const { rawOutput } = call.state
    // A client that has had the output piece by piece has more of it than the result may hold.
    const hasAll = call.output && this.#turn.peer.takesOutputDeltas && rawOutput !== undefined
    this.#send(call, { status, rawOutput, ...(!hasAll && { content }) })
    this.#open.delete(call)
    this.#turn.transcript.add({ sessionUpdate: 'tool_call', ...call.state, status, content })
  }

  #update(call: OpenCall, fields: Partial<ToolCall>): void {
    call.state = { ...call.state, ...fields }
    this.#send(call, fields)
  }

  #send(call: OpenCall, fields: Partial<ToolCallUpdate>): void {
    if (this.#open.has(call))
      this.#turn.peer.send({ sessionUpdate: 'tool_call_update', ...fields, toolCallId: call.state.toolCallId })
  }
}
