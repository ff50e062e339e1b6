import { setTimeout as sleep } from 'node:timers/promises'
import {
  type BaseModelConfig,
  ContextWindowOverflowError,
  MaxTokensError,
  Message,
  Model,
  type ModelStreamEvent,
  type StreamOptions,
} from '@strands-agents/sdk'
import type { WorkerModel } from '../../common/worker-config.ts'
import type { SessionHandle } from '../bridge/index.ts'
import type { Connection } from './connection.ts'
import { forgetReasoning, learnFacts, type ModelFacts } from './facts.ts'
import { assertUsable, diagnose } from './failures.ts'
import { BadAnswer } from './http.ts'
import { connect } from './providers.ts'
import { OFF } from './reasoning.ts'
import { noteRefusedImages, withoutRefusedImages } from './refused-images.ts'
import { fitReasoning } from './signed-reasoning.ts'

const RETRY_DELAYS_MS = [1000, 3000]
const MAX_RETRY_DELAY_MS = 15_000
const SILENCE_MS = 30_000
/** With less, the instructions and tools leave hardly any room for the work. */
const WORKABLE_CONTEXT = 16_000

type Session = Pick<SessionHandle, 'update' | 'option' | 'addCost'>

const toldOfSmallContext = new WeakSet<Session>()

/** Strands takes a reason to stop that it does not know for a finished answer. */
function assertFinished(stopReason: string): void {
  if (/context_?window/i.test(stopReason))
    throw new ContextWindowOverflowError('the context filled up during the answer')
  if (stopReason.startsWith('malformed')) throw new BadAnswer('it wrote an answer or a tool call that cannot be read')
}

/** A model from the user's settings. It never waits in silence, and its errors say what to do. */
export class HostedModel extends Model {
  readonly #name: string
  readonly #settings: WorkerModel
  readonly #facts: ModelFacts
  readonly #connection: Connection
  readonly #session: Session
  #refusesEffort = false

  private constructor(
    name: string,
    settings: WorkerModel,
    facts: ModelFacts,
    connection: Connection,
    session: Session,
  ) {
    super()
    this.#name = name
    this.#settings = settings
    this.#facts = facts
    this.#connection = connection
    this.#session = session
  }

  static async open(name: string, settings: WorkerModel, session: Session, signal: AbortSignal): Promise<HostedModel> {
    assertUsable(name, settings)
    const [facts, connection] = await Promise.all([learnFacts(settings, signal), connect(settings)])
    const model = new HostedModel(name, settings, facts, connection, session)
    if (facts.isSelfHosted && facts.contextWindow < WORKABLE_CONTEXT && !toldOfSmallContext.has(session)) {
      toldOfSmallContext.add(session)
      model.#warn(
        `The model "${name}" runs with a context of only ${facts.contextWindow.toLocaleString('en')} tokens.`,
        'An agent needs 32,000 or more. Raise it in the server: for Ollama, with OLLAMA_CONTEXT_LENGTH or in its settings.',
      )
    }
    return model
  }

  getConfig(): BaseModelConfig {
    return { modelId: this.#settings.model, contextWindowLimit: this.#facts.contextWindow }
  }

  updateConfig(): void {
    throw new Error('This model is configured in settings.')
  }

  /** Asks until there is a whole answer, or a failure that another try would not mend. */
  override async *streamAggregated(
    given: Message[],
    options: StreamOptions = {},
  ): ReturnType<Model['streamAggregated']> {
    const delays = [...RETRY_DELAYS_MS]
    while (true) {
      const readable = withoutRefusedImages(given, this.#settings)
      const { messages, provenance } = fitReasoning(readable, options, this.#settings)
      try {
        const result = yield* super.streamAggregated(messages, options)
        const { role, content, metadata } = result.message
        return { ...result, message: new Message({ role, content, metadata: { ...metadata, custom: provenance } }) }
      } catch (thrown) {
        options.cancelSignal?.throwIfAborted()
        if (thrown instanceof MaxTokensError) throw thrown
        const { error, retry, refusesEffort, refusesImages } = diagnose(thrown, this.#name, this.#settings)
        if (refusesImages && noteRefusedImages(readable, this.#settings)) {
          this.#warn(
            `The model "${this.#name}" refused an image, and goes on without the images so far.`,
            refusesImages,
          )
          continue
        }
        if (refusesEffort && this.#effort) {
          this.#refusesEffort = true
          forgetReasoning(this.#settings)
          this.#warn(`The model "${this.#name}" took no reasoning effort, and is asked without one.`, refusesEffort)
          continue
        }
        const delay = Math.max(delays.shift() ?? Infinity, retry?.afterMs ?? 0)
        if (!retry || delay > MAX_RETRY_DELAY_MS) throw error
        this.#warn(`${retry.reason}.`, `Trying again in ${Math.ceil(delay / 1000)} s.`)
        await sleep(delay, undefined, { signal: options.cancelSignal })
      }
    }
  }

  /** One try. */
  async *stream(messages: Message[], options: StreamOptions = {}): AsyncGenerator<ModelStreamEvent> {
    const { cancelSignal = new AbortController().signal } = options
    const silence = setTimeout(() => {
      const title = `The model "${this.#name}" has been silent for ${SILENCE_MS / 1000} seconds.`
      const description = 'You can keep waiting, or stop the turn.'
      this.#session.update({ sessionUpdate: 'notice', severity: 'info', title, description })
    }, SILENCE_MS)
    const onProgress = (): void => void silence.refresh()
    let billed: number | undefined
    const onCost = (amount: number): void => void (billed = amount)
    const call = { ...options, cancelSignal, onProgress, onCost, facts: this.#facts, effort: this.#effort }
    try {
      for await (const event of this.#connection(messages, call)) {
        onProgress()
        if (event.type === 'modelMessageStopEvent') assertFinished(event.stopReason)
        const cost = event.type === 'modelMetadataEvent' && event.usage && (billed ?? this.#facts.price?.(event.usage))
        if (cost) this.#session.addCost(cost)
        yield event
      }
    } finally {
      clearTimeout(silence)
    }
  }

  get #effort(): string | undefined {
    if (this.#refusesEffort) return undefined
    const effort = this.#session.option('effort')
    return effort === OFF ? undefined : effort
  }

  #warn(title: string, description: string): void {
    this.#session.update({ sessionUpdate: 'notice', severity: 'warning', title, description })
  }
}
