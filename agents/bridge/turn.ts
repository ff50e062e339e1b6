import type { PromptResponse, SessionUpdate, StopReason } from '@agentclientprotocol/sdk'
import type {
  Agent,
  AgentResult,
  AgentStreamEvent,
  ContentBlock,
  InterruptResponseContentData,
  InvokeArgs,
  LocalAgent,
  Message,
  ModelStreamEvent,
} from '@strands-agents/sdk'
import type { Form } from './config.ts'
import { toAcpContent } from './content.ts'
import type { Context } from './context.ts'
import { isStoppedByUser } from './early-end.ts'
import { isCausedBy } from './errors.ts'
import { Steering } from './steering.ts'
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

interface SessionServices extends TurnServices {
  readonly agent: Agent
  readonly context: Context
  /** The session's cost so far, in US dollars, if it is known. */
  cost(this: void): number | undefined
}

/** One prompt: runs the agent and turns its events into updates. */
export class Turn {
  readonly calls: ToolCalls
  readonly signal: AbortSignal
  /** Whether the context holds something that the model said in this turn, and so the prompt too. */
  hasAnswer = false
  readonly #services: SessionServices
  readonly #controller = new AbortController()
  readonly #steering = new Steering()
  #isOver = false
  #usage?: TurnUsage
  /** What the client has been sent of the answer that the model is writing. */
  #streamed = ''

  constructor(services: SessionServices) {
    this.signal = this.#controller.signal
    this.#services = { ...services, signal: this.signal }
    this.calls = new ToolCalls({
      ...this.#services,
      hasMessageFor: (agent) => agent === services.agent && this.#steering.isWaiting,
      async beforeChange({ name, title }) {
        services.context.log?.addToDraft(`\n\n[Started a call of ${name}: ${title.slice(0, 500)}]`)
        await services.context.log?.saveDraft()
      },
    })
    if (services.signal.aborted) this.abort()
    services.signal.addEventListener('abort', () => this.abort(), { once: true })
  }

  abort(reason?: Error): void {
    this.#controller.abort(reason)
  }

  /** Has the model read this before its next answer. False if the turn will ask for no more answers. */
  steer(blocks: ContentBlock[]): boolean {
    if (this.#isOver || this.signal.aborted) return false
    this.#steering.add(blocks)
    return true
  }

  send(update: SessionUpdate): void {
    this.#services.peer.send(update)
    this.#services.transcript.add(update)
  }

  askUser(form: Form): Promise<Record<string, unknown> | undefined> {
    return this.#services.peer.askUser(form, this.signal)
  }

  /** `prepare` gives the agent's input, or nothing if it has answered by itself. */
  async run(prepare: () => Promise<InvokeArgs | undefined>): Promise<PromptResponse> {
    const { agent, context } = this.#services
    let stopReason: StopReason = 'end_turn'
    context.closeOpenTurn()
    try {
      const input = await prepare()
      const follow = (event: AgentStreamEvent): void => this.#follow(event, agent)
      const result = await superviseSubAgents({ main: agent, signal: this.signal, follow }, () =>
        this.#answerAll(input),
      )
      stopReason = stopReasons[result?.stopReason ?? ''] ?? 'end_turn'
    } catch (error) {
      if (isCausedBy(error, 'MaxTokensError')) stopReason = 'max_tokens'
      else if (!this.signal.aborted) {
        this.#mendContext(error)
        throw error
      }
    } finally {
      this.#isOver = true
      this.calls.end()
      // After a stop or a failure, the model reads in the next turn what it could not in this one.
      context.addFromUser(this.#steering.take())
      await context.save()
    }
    // `usage` is not in stable ACP yet, but this is where clients look for it.
    const usage = this.#usage && { usage: this.#usage }
    return { stopReason: this.signal.aborted ? 'cancelled' : stopReason, ...usage }
  }

  #mendContext(error: unknown): void {
    const { context } = this.#services
    if (this.#streamed) {
      this.hasAnswer = true
      return context.closeOpenTurn(this.#streamed)
    }
    context.withdrawRefused(error)
    if (this.hasAnswer) return
    context.withdrawPrompt()
    this.#steering.putBack()
  }

  /** Answers the prompt, and then whatever the user added during the last answer. */
  async #answerAll(input: InvokeArgs | undefined): Promise<AgentResult | undefined> {
    let result = input === undefined ? undefined : await this.#answer(input)
    while (this.#steering.isWaiting && !this.signal.aborted) result = await this.#answer(this.#steering.take())
    this.#isOver = true
    return result
  }

  /** Runs the agent, and runs it on each time that it has stopped to ask the user something. */
  async #answer(input: InvokeArgs): Promise<AgentResult | undefined> {
    const { agent, context, transcript, peer } = this.#services
    let result: AgentResult | undefined
    // Unlike `agent.cancel()`, a signal is not lost when it fires early.
    for await (const event of agent.stream(input, { cancelSignal: this.signal })) {
      this.#follow(event, agent)
      if (event.type === 'messageAddedEvent') {
        this.hasAnswer ||= event.message.role === 'assistant'
        if (this.signal.aborted && !isStoppedByUser(this.signal)) context.correctCancelNote()
        await Promise.all([context.save(), transcript.flush()])
      }
      if (event.type === 'agentResultEvent') result = event.result
      await peer.sent
      if (event.type === 'beforeModelCallEvent' && this.#steering.isWaiting) {
        context.addFromUser(this.#steering.take())
        await context.save()
      }
    }
    const responses: InterruptResponseContentData[] = []
    for (const interrupt of result?.interrupts ?? [])
      responses.push({
        interruptResponse: { interruptId: interrupt.id, response: await this.calls.confirm(interrupt) },
      })
    return responses.length > 0 ? this.#answer(responses) : result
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
      if (isAnswer) {
        this.#streamed += event.delta.text
        this.#services.context.log?.addToDraft(event.delta.text)
      }
      this.send({
        sessionUpdate: isAnswer ? 'agent_message_chunk' : 'agent_thought_chunk',
        content: { type: 'text', text: event.delta.text },
      })
    } else if (event.type === 'modelMetadataEvent' && event.usage) {
      this.#usage = addUsage(this.#usage, event.usage)
      if (!isMain) return
      const size = agent.model.getConfig().contextWindowLimit ?? DEFAULT_CONTEXT_WINDOW
      const used = promptTokens(event.usage) + event.usage.outputTokens
      const amount = this.#services.cost()
      this.send({ sessionUpdate: 'usage_update', used, size, ...(amount && { cost: { amount, currency: 'USD' } }) })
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
