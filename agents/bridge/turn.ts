import type { PromptResponse, SessionUpdate, StopReason } from '@agentclientprotocol/sdk'
import type {
  Agent,
  AgentResult,
  AgentStreamEvent,
  InterruptResponseContentData,
  InvokeArgs,
  LocalAgent,
  Message,
  ModelStreamEvent,
} from '@strands-agents/sdk'
import { toAcpContent } from './content.ts'
import type { Context } from './context.ts'
import { isCausedBy } from './errors.ts'
import { superviseSubAgents } from './sub-agents.ts'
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

/** One prompt: runs the agent and turns its events into updates. */
export class Turn {
  readonly calls: ToolCalls
  readonly signal: AbortSignal
  readonly #services: TurnServices
  readonly #controller = new AbortController()
  #usage?: TurnUsage
  /** What the client has been sent of the answer that the model is writing. */
  #streamed = ''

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

  async run(agent: Agent, input: InvokeArgs, context: Context): Promise<PromptResponse> {
    let stopReason: StopReason = 'end_turn'
    context.closeOpenTurn()
    try {
      const follow = (event: AgentStreamEvent): void => this.#follow(event, agent)
      const result = await superviseSubAgents({ main: agent, signal: this.signal, follow }, () =>
        this.#answer(agent, input, context),
      )
      stopReason = stopReasons[result?.stopReason ?? ''] ?? 'end_turn'
    } catch (error) {
      if (isCausedBy(error, 'MaxTokensError')) stopReason = 'max_tokens'
      else if (!this.signal.aborted) {
        if (this.#streamed) context.closeOpenTurn(this.#streamed)
        else context.withdrawRefused(error)
        throw error
      }
    } finally {
      this.calls.end()
      await context.save()
    }
    // `usage` is not in stable ACP yet, but this is where clients look for it.
    const usage = this.#usage && { usage: this.#usage }
    return { stopReason: this.signal.aborted ? 'cancelled' : stopReason, ...usage }
  }

  /** Runs the agent, and runs it on each time that it has stopped to ask the user something. */
  async #answer(agent: Agent, input: InvokeArgs, context: Context): Promise<AgentResult | undefined> {
    let result: AgentResult | undefined
    // Unlike `agent.cancel()`, a signal is not lost when it fires early.
    for await (const event of agent.stream(input, { cancelSignal: this.signal })) {
      this.#follow(event, agent)
      if (event.type === 'messageAddedEvent') await Promise.all([context.save(), this.#services.transcript.flush()])
      if (event.type === 'agentResultEvent') result = event.result
      await this.#services.peer.sent
    }
    const responses: InterruptResponseContentData[] = []
    for (const interrupt of result?.interrupts ?? [])
      responses.push({
        interruptResponse: { interruptId: interrupt.id, response: await this.calls.confirm(interrupt) },
      })
    return responses.length > 0 ? this.#answer(agent, responses, context) : result
  }

  #follow(event: AgentStreamEvent, main: LocalAgent): void {
    switch (event.type) {
      case 'modelStreamUpdateEvent':
        return this.#followModel(event.event, event.agent, event.agent === main)
      case 'beforeModelCallEvent':
        if (event.agent === main) this.#streamed = ''
        return this.calls.abandon('The model did not finish this call.', event.agent)
      case 'messageAddedEvent':
        return event.agent === main ? this.#showUnstreamed(event.message) : undefined
      case 'contentBlockEvent':
        return event.contentBlock.type === 'toolUseBlock'
          ? this.calls.noteInput(event.agent, event.contentBlock)
          : undefined
      case 'beforeToolCallEvent':
        return this.calls.intercept(event)
      case 'toolResultEvent':
        return this.calls.finish(event.agent, event.result)
    }
  }

  #followModel(event: ModelStreamEvent, agent: LocalAgent, isMain: boolean): void {
    if (event.type === 'modelContentBlockStartEvent' && event.start) {
      this.calls.announce(agent, event.start.toolUseId, event.start.name)
    } else if (event.type === 'modelContentBlockDeltaEvent' && isMain && 'text' in event.delta && event.delta.text) {
      const isAnswer = event.delta.type === 'textDelta'
      if (isAnswer) this.#streamed += event.delta.text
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
    if (role === 'assistant' && !this.#streamed && !this.signal.aborted) {
      for (const block of content.flatMap(toAcpContent))
        this.send({ sessionUpdate: 'agent_message_chunk', content: block })
    }
    this.#streamed = ''
  }
}
