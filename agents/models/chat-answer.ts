import type { ContentBlockDelta, ModelStreamEvent, Usage } from '@strands-agents/sdk'
import type { ChatCompletionChunk } from 'openai/resources/chat/completions'

type Delta = ChatCompletionChunk.Choice.Delta & { reasoning_content?: unknown; reasoning?: unknown }

interface Call {
  readonly index?: number
  id?: string
  name: string
  input: string
}

/** The key of a call's input when the model did not write a JSON object. The tool then tells it what is missing. */
const UNREADABLE = 'arguments_that_are_not_a_json_object'

function asJsonObject(input: string): string {
  try {
    const value: unknown = JSON.parse(input || '{}')
    if (typeof value === 'object' && value && !Array.isArray(value)) return JSON.stringify(value)
  } catch {
    // The model gets to see its mistake and to try again, where an error here would end the turn.
  }
  return JSON.stringify({ [UNREADABLE]: input.slice(0, 2000) })
}

/**
 * Turns the chunks of one chat completion into Strands' events. Strands' own adapter loses reasoning, text before a
 * call and all but the last call, and needs more regular chunks than local servers send.
 */
export class ChatAnswer {
  /** The field in which the server has sent reasoning. */
  reasoningField?: string
  readonly #takenIds: Set<string>
  readonly #calls: Call[] = []
  #openBlock?: ContentBlockDelta['type']
  #finishReason?: string
  #usage?: Usage

  constructor(takenIds: Set<string>) {
    this.#takenIds = takenIds
  }

  *read({ choices, usage }: Partial<ChatCompletionChunk>): Generator<ModelStreamEvent> {
    if (usage) {
      const [inputTokens, outputTokens] = [usage.prompt_tokens ?? 0, usage.completion_tokens ?? 0]
      const cacheReadInputTokens = usage.prompt_tokens_details?.cached_tokens ?? 0
      this.#usage = { inputTokens, outputTokens, totalTokens: inputTokens + outputTokens, cacheReadInputTokens }
    }
    const choice = choices?.[0]
    const delta: Delta = choice?.delta ?? {}
    this.#finishReason = choice?.finish_reason ?? this.#finishReason
    const field = delta.reasoning_content ? 'reasoning_content' : 'reasoning'
    const reasoning = delta[field]
    if (typeof reasoning === 'string' && reasoning) {
      this.reasoningField = field
      yield* this.#write({ type: 'reasoningContentDelta', text: reasoning })
    }
    const text = delta.content || delta.refusal
    if (text) yield* this.#write({ type: 'textDelta', text })
    for (const piece of delta.tool_calls ?? []) this.#addToCall(piece)
  }

  /** Calls come last and whole, because the pieces of several can arrive in any order. */
  *end(): Generator<ModelStreamEvent> {
    if (!this.#finishReason) {
      const hasBegun = this.#openBlock !== undefined || this.#calls.length > 0
      throw new Error(
        hasBegun
          ? 'the connection ended in the middle of the answer'
          : 'the server sent no answer. Its address usually ends in /v1.',
      )
    }
    yield* this.#close()
    const stopped = { length: 'maxTokens', content_filter: 'contentFiltered' }[this.#finishReason]
    for (const { id, name, input } of stopped ? [] : this.#calls) {
      const toolUseId = id && !this.#takenIds.has(id) ? id : `call_${crypto.randomUUID().slice(0, 8)}`
      this.#takenIds.add(toolUseId)
      yield { type: 'modelContentBlockStartEvent', start: { type: 'toolUseStart', name, toolUseId } }
      yield { type: 'modelContentBlockDeltaEvent', delta: { type: 'toolUseInputDelta', input: asJsonObject(input) } }
      yield { type: 'modelContentBlockStopEvent' }
    }
    if (this.#usage) yield { type: 'modelMetadataEvent', usage: this.#usage }
    // Some servers finish with "stop" after a call.
    yield { type: 'modelMessageStopEvent', stopReason: stopped ?? (this.#calls.length > 0 ? 'toolUse' : 'endTurn') }
  }

  /** Some servers leave the index out or give every call the same one, so a new id with a name also starts a call. */
  #addToCall({ index, id, function: piece }: ChatCompletionChunk.Choice.Delta.ToolCall): void {
    let call = this.#calls.findLast((candidate) => candidate.index === index)
    if (!call || (id && call.id && id !== call.id && piece?.name))
      this.#calls.push((call = { index, name: '', input: '' }))
    call.id ||= id
    call.name ||= piece?.name ?? ''
    const input: unknown = piece?.arguments ?? ''
    call.input += typeof input === 'string' ? input : JSON.stringify(input)
  }

  *#write(delta: ContentBlockDelta): Generator<ModelStreamEvent> {
    if (this.#openBlock !== delta.type) {
      yield* this.#close()
      this.#openBlock = delta.type
      yield { type: 'modelContentBlockStartEvent' }
    }
    yield { type: 'modelContentBlockDeltaEvent', delta }
  }

  *#close(): Generator<ModelStreamEvent> {
    if (this.#openBlock) yield { type: 'modelContentBlockStopEvent' }
    this.#openBlock = undefined
  }
}
