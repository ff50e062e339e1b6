import type { PartOf } from '../../../common/transcript/index.ts'
import type { LiveTranscriptEvent, TranscriptStreamPart } from '../types/parts.ts'
import { defined } from '../wire/json.ts'

interface OpenCall {
  /** The call's event, until it has been emitted. */
  pending?: Extract<LiveTranscriptEvent, { type: 'tool_call' }>
  output: string
}

/**
 * Folds parts into completed events. A call's event comes with its result, or with the end of a turn that it outlives,
 * so that it holds the final input.
 */
export class EventFolder {
  readonly #texts = new Map<string, string>()
  readonly #calls = new Map<string, OpenCall>()

  /** The events that this part completes. `event` parts complete none. */
  fold(part: TranscriptStreamPart): LiveTranscriptEvent[] {
    switch (part.type) {
      case 'text-delta':
      case 'reasoning-delta':
        this.#texts.set(part.id, (this.#texts.get(part.id) ?? '') + part.delta)
        return []
      case 'text-end':
      case 'reasoning-end': {
        const text = this.#texts.get(part.id) ?? ''
        this.#texts.delete(part.id)
        return [{ type: part.type === 'text-end' ? 'text' : 'reasoning', id: part.id, text }]
      }
      case 'tool-input-available': {
        const call = this.#calls.get(part.toolCallId)
        if (!call || call.pending)
          this.#calls.set(part.toolCallId, { output: call?.output ?? '', pending: { ...part, type: 'tool_call' } })
        return []
      }
      case 'tool-output-partial': {
        const call = this.#calls.get(part.toolCallId)
        if (call) call.output = part.output
        return []
      }
      case 'tool-output-available':
      case 'tool-output-error':
        return this.#result(part)
      case 'finish': {
        const { finishReason, usage } = part
        return [...[...this.#calls.values()].flatMap(takePending), defined({ type: 'finish', finishReason, usage })]
      }
      case 'update':
      case 'prompt':
        return [part]
      default:
        return []
    }
  }

  /** The parts, each followed by the events that it completes. Results are given their whole output. */
  withEvents(parts: readonly TranscriptStreamPart[]): TranscriptStreamPart[] {
    return parts.flatMap((part): TranscriptStreamPart[] => {
      const isResult = part.type === 'tool-output-available' || part.type === 'tool-output-error'
      const output = isResult ? (part.output ?? this.#calls.get(part.toolCallId)?.output) : undefined
      const events = this.fold(part).map((event) => ({ type: 'event', event }) as const)
      // `finish` stays the last part of a turn.
      if (part.type === 'finish') return [...events, part]
      return [isResult && output ? { ...part, output } : part, ...events]
    })
  }

  #result(part: PartOf<'tool-output-available' | 'tool-output-error'>): LiveTranscriptEvent[] {
    const { toolCallId, exitCode } = part
    const call = this.#calls.get(toolCallId)
    if (!call) return []
    this.#calls.delete(toolCallId)
    const outcome =
      part.type === 'tool-output-error'
        ? ({ status: part.cancelled ? 'cancelled' : 'failed', errorText: part.errorText } as const)
        : ({ status: 'completed' } as const)
    const output = part.output ?? call.output
    return [...takePending(call), defined({ type: 'tool_result', toolCallId, output, exitCode, ...outcome })]
  }
}

function takePending(call: OpenCall): LiveTranscriptEvent[] {
  const { pending } = call
  call.pending = undefined
  return pending ? [pending] : []
}
