import { setTimeout as sleep } from 'node:timers/promises'
import {
  type BaseModelConfig,
  type Message,
  Model,
  type ModelStreamEvent,
  type StreamOptions,
} from '@strands-agents/sdk'
import { type Line, type Outcome, scriptFor } from './script.ts'

/** Slow enough to show that answers stream, and too fast to keep anyone waiting. */
const PAUSE_MS = 12
const PIECE = /(\S+\s*){1,4}/g

const textOf = (blocks: readonly object[]): string =>
  blocks.map((block) => ('text' in block ? block.text : '')).join('\n')

const outcomesIn = ({ content }: Message): Outcome[] =>
  content.flatMap((block) =>
    block.type === 'toolResultBlock' ? [{ ok: block.status === 'success', text: textOf(block.content) }] : [],
  )

/** A model that follows the tour's script. It keeps no state: the results since the prompt say how far it has come. */
export class TourModel extends Model {
  readonly #folder: string

  constructor(folder: string) {
    super()
    this.#folder = folder
  }

  getConfig(): BaseModelConfig {
    return { modelId: 'tour' }
  }

  updateConfig(): void {}

  async *stream(messages: Message[], { cancelSignal: signal }: StreamOptions = {}): AsyncGenerator<ModelStreamEvent> {
    const { text, call } = this.#nextLine(messages)
    yield { type: 'modelMessageStartEvent', role: 'assistant' }
    if (text) {
      yield { type: 'modelContentBlockStartEvent' }
      for (const [piece] of text.matchAll(PIECE)) {
        yield { type: 'modelContentBlockDeltaEvent', delta: { type: 'textDelta', text: piece } }
        await sleep(PAUSE_MS, undefined, { signal })
      }
      yield { type: 'modelContentBlockStopEvent' }
    }
    if (call) {
      yield {
        type: 'modelContentBlockStartEvent',
        start: { type: 'toolUseStart', name: call.name, toolUseId: `tour_${crypto.randomUUID()}` },
      }
      yield {
        type: 'modelContentBlockDeltaEvent',
        delta: { type: 'toolUseInputDelta', input: JSON.stringify(call.input) },
      }
      yield { type: 'modelContentBlockStopEvent' }
    }
    yield { type: 'modelMessageStopEvent', stopReason: call ? 'toolUse' : 'endTurn' }
  }

  #nextLine(messages: Message[]): Line {
    const start = messages.findLastIndex((message) => message.role === 'user' && outcomesIn(message).length === 0)
    const script = scriptFor(textOf(messages[start]?.content ?? []), start === 0, this.#folder)
    let line = script.next().value
    for (const outcome of messages.slice(start).flatMap(outcomesIn)) line = script.next(outcome).value
    return line
  }
}
