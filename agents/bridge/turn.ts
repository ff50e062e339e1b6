import type { PromptResponse, SessionUpdate, StopReason } from '@agentclientprotocol/sdk'
import type { Agent, AgentStreamEvent, ContentBlock, LocalAgent, Message, ModelStreamEvent } from '@strands-agents/sdk'
import { toAcpContent } from './content.ts'
import type { Context } from './context.ts'
import { subAgentEvent, tieToTurn } from './sub-agents.ts'
import { ToolCalls, type TurnServices } from './tool-calls.ts'
import { addUsage, promptTokens, type TurnUsage } from './usage.ts'

/** What Strands assumes of a model that does not say. */
const DEFAULT_CONTEXT_WINDOW = 200_000

const stopReasons: Record<string, StopReason> = {
  cancelled: 'cancelled',
  maxTokens: 'max_tokens',
  limitOutputTokens: 'max_tokens',
  limitTotalTokens: 'max_tokens',
  modelContextWindowExceeded: 'max_tokens',
  limitTurns: 'max_turn_requests',
  contentFiltered: 'refusal',
  guardrailIntervened: 'refusal',
  refusal: 'refusal',
}

/** By name, which holds even when the agent comes from another copy of Strands. */
const isCausedBy = (error: unknown, name: string): boolean =>
  error instanceof Error && (error.name === name || isCausedBy(error.cause, name))

/** One prompt: runs the agent and turns its events into updates. */
export class Turn {
  readonly calls: ToolCalls
  readonly signal: AbortSignal
  readonly #services: TurnServices
  readonly #controller = new AbortController()
  readonly #untie: (() => void)[] = []
  #usage?: TurnUsage
  #hasStreamed = false

  constructor(services: TurnServices) {
    this.signal = this.#controller.signal
    this.#services = { ...services, signal: this.signal }
    this.calls = new ToolCalls(this.#services)
    if (services.signal.aborted) this.cancel()
    services.signal.addEventListener('abort', () => this.cancel(), { once: true })
  }

  cancel(): void {
    this.#controller.abort()
  }

  send(update: SessionUpdate): void {
    this.#services.peer.send(update)
    this.#services.transcript.add(update)
  }

  async run(agent: Agent, input: string | ContentBlock[], context: Context): Promise<PromptResponse> {
    let stopReason: StopReason = 'end_turn'
    context.closeOpenTurn()
    try {
      // Unlike `agent.cancel()`, a signal is not lost when it fires early.
      for await (const event of agent.stream(input, { cancelSignal: this.signal })) {
        this.#follow(event, agent)
        if (event.type === 'messageAddedEvent') await Promise.all([context.save(), this.#services.transcript.flush()])
        if (event.type === 'agentResultEvent') stopReason = stopReasons[event.result.stopReason] ?? 'end_turn'
        await this.#services.peer.sent
      }
    } catch (error) {
      if (isCausedBy(error, 'MaxTokensError')) stopReason = 'max_tokens'
      else if (!this.signal.aborted) {
        context.withdrawRefused({ tooLong: isCausedBy(error, 'ContextWindowOverflowError') })
        throw error
      }
    } finally {
      for (const untie of this.#untie) untie()
      this.calls.abandon(this.signal.aborted ? 'The user cancelled this call.' : 'The turn ended before this call ran.')
      await context.save()
    }
    // `usage` is not in stable ACP yet, but this is where clients look for it.
    const usage = this.#usage && { usage: this.#usage }
    return { stopReason: this.signal.aborted ? 'cancelled' : stopReason, ...usage }
  }

  #follow(event: AgentStreamEvent, main: LocalAgent): void {
    switch (event.type) {
      case 'beforeInvocationEvent':
        if (event.agent !== main) this.#untie.push(tieToTurn(event.agent as Agent, this.signal))
        return
      case 'modelStreamUpdateEvent':
        return this.#followModel(event.event, event.agent, event.agent === main)
      case 'beforeModelCallEvent':
        if (event.agent === main) this.#hasStreamed = false
        return this.calls.abandon('The model did not finish this call.', event.agent)
      case 'messageAddedEvent':
        return event.agent === main ? this.#showUnstreamed(event.message) : undefined
      case 'beforeToolCallEvent':
        return this.calls.intercept(event)
      case 'toolResultEvent':
        return this.calls.finish(event.agent, event.result)
      case 'toolStreamUpdateEvent': {
        const inner = subAgentEvent(event.event)
        if (inner) this.#follow(inner, main)
      }
    }
  }

  #followModel(event: ModelStreamEvent, agent: LocalAgent, isMain: boolean): void {
    if (event.type === 'modelContentBlockStartEvent' && event.start) {
      this.calls.announce(agent, event.start.toolUseId, event.start.name)
    } else if (event.type === 'modelContentBlockDeltaEvent' && isMain && 'text' in event.delta && event.delta.text) {
      const isAnswer = event.delta.type === 'textDelta'
      this.#hasStreamed ||= isAnswer
      this.send({
        sessionUpdate: isAnswer ? 'agent_message_chunk' : 'agent_thought_chunk',
        content: { type: 'text', text: event.delta.text },
      })
    } else if (event.type === 'modelMetadataEvent' && event.usage) {
      this.#usage = addUsage(this.#usage, event.usage)
      if (!isMain) return
      const size = agent.model.getConfig().contextWindowLimit ?? DEFAULT_CONTEXT_WINDOW
      this.send({ sessionUpdate: 'usage_update', used: promptTokens(event.usage) + event.usage.outputTokens, size })
    }
  }

  /** A hook, a guardrail or a delegate can answer in the model's place. */
  #showUnstreamed({ role, content }: Message): void {
    if (role === 'assistant' && !this.#hasStreamed && !this.signal.aborted) {
      for (const block of content.flatMap(toAcpContent))
        this.send({ sessionUpdate: 'agent_message_chunk', content: block })
    }
    this.#hasStreamed = false
  }
}
