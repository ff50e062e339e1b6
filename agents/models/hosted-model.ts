import { setTimeout as sleep } from 'node:timers/promises'
import type { Notice } from '@agentclientprotocol/sdk'
import { type BaseModelConfig, Message, Model, type ModelStreamEvent, type StreamOptions } from '@strands-agents/sdk'
import type { WorkerModel } from '../../common/worker-config.ts'
import type { Connection } from './connection.ts'
import { assertUsable, diagnose } from './failures.ts'
import { connect } from './providers.ts'

/** For a model that neither settings nor Strands know. If it is too much, the first overflow sets off a summary. */
const DEFAULT_CONTEXT_WINDOW = 128_000
const RETRY_DELAYS_MS = [1000, 3000]
const MAX_RETRY_DELAY_MS = 15_000
const SILENCE_MS = 30_000

/** Sessions share a model's client. */
const connections = new WeakMap<WorkerModel, Promise<Connection>>()

const isPrompt = ({ role, content }: Message): boolean =>
  role === 'user' && content.every(({ type }) => type !== 'toolResultBlock')

/** Earlier turns may be another provider's, whose reasoning this one would refuse. None needs it back. */
function withoutOldReasoning(messages: Message[]): Message[] {
  const turnStart = messages.findLastIndex(isPrompt)
  return messages.map((message, index) => {
    const content = message.content.filter(({ type }) => type !== 'reasoningBlock' || index > turnStart)
    if (content.length === 0)
      return Message.fromMessageData({ role: message.role, content: [{ text: '[No answer.]' }] })
    return content.length === message.content.length ? message : new Message({ role: message.role, content })
  })
}

/** A model from the user's settings. It never waits in silence, and its errors say what to do. */
export class HostedModel extends Model {
  readonly #name: string
  readonly #settings: WorkerModel
  readonly #connection: Connection
  readonly #notify: (notice: Notice) => void

  private constructor(name: string, settings: WorkerModel, connection: Connection, notify: (notice: Notice) => void) {
    super()
    this.#name = name
    this.#settings = settings
    this.#connection = connection
    this.#notify = notify
  }

  static async open(name: string, settings: WorkerModel, notify: (notice: Notice) => void): Promise<HostedModel> {
    assertUsable(name, settings)
    const connection = connections.get(settings) ?? connect(settings)
    connections.set(settings, connection)
    return new HostedModel(name, settings, await connection, notify)
  }

  getConfig(): BaseModelConfig {
    const { model: modelId, contextWindow = this.#connection.contextWindow } = this.#settings
    return { modelId, contextWindowLimit: contextWindow ?? DEFAULT_CONTEXT_WINDOW }
  }

  updateConfig(): void {
    throw new Error('This model is configured in settings.')
  }

  async *stream(messages: Message[], options: StreamOptions = {}): AsyncGenerator<ModelStreamEvent> {
    const { cancelSignal = new AbortController().signal } = options
    const history = withoutOldReasoning(messages)
    for (let attempt = 0; ; attempt++) {
      let hasAnswered = false
      const title = `The model "${this.#name}" has been silent for ${SILENCE_MS / 1000} seconds.`
      const silence = setTimeout(
        () => this.#notify({ severity: 'info', title, description: 'You can keep waiting, or stop the turn.' }),
        SILENCE_MS,
      )
      const onProgress = (): void => void silence.refresh()
      try {
        for await (const event of this.#connection.stream(history, { ...options, cancelSignal, onProgress })) {
          hasAnswered ||= event.type !== 'modelMessageStartEvent'
          onProgress()
          yield event
        }
        return
      } catch (thrown) {
        clearTimeout(silence)
        cancelSignal.throwIfAborted()
        const { error, retry } = diagnose(thrown, this.#name, this.#settings)
        const delay = Math.max(RETRY_DELAYS_MS[attempt] ?? Infinity, retry?.afterMs ?? 0)
        // A second answer would repeat what the user has read of the first.
        if (!retry || hasAnswered || delay > MAX_RETRY_DELAY_MS) throw error
        this.#notify({
          severity: 'warning',
          title: `${retry.reason}.`,
          description: `Trying again in ${Math.ceil(delay / 1000)} s.`,
        })
        await sleep(delay, undefined, { signal: cancelSignal })
      } finally {
        clearTimeout(silence)
      }
    }
  }
}
