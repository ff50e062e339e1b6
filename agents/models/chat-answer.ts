import type { ContentBlockDelta, ModelStreamEvent, Usage } from '@strands-agents/sdk'
import type { ChatCompletionChunk } from 'openai/resources/chat/completions'
import { addDetail, asSignature, type ReasoningDetail } from './chat-echo.ts'
import { ThinkTags } from './think-tags.ts'

type CallPiece = ChatCompletionChunk.Choice.Delta.ToolCall & { extra_content?: unknown }

/** Mistral sends its reasoning models' content as parts. */
interface Part {
  readonly text?: string
  readonly thinking?: Part[]
}

interface Delta {
  readonly content?: string | Part[] | null
  readonly refusal?: string | null
  readonly tool_calls?: CallPiece[] | null
  readonly reasoning_content?: unknown
  readonly reasoning?: unknown
  readonly reasoning_details?: ReasoningDetail[] | null
}

interface Call {
  readonly index?: number
  id?: string
  name: string
  input: string
  extra?: unknown
}

/** The key of a call's input when the model did not write a JSON object. The tool then tells it what is missing. */
const UNREADABLE = 'arguments_that_are_not_a_json_object'

function parseObject(input: string): object | undefined {
  try {
    const value: unknown = JSON.parse(input)
    return typeof value === 'object' && value && !Array.isArray(value) ? value : undefined
  } catch {
    return undefined
  }
}

/** The model gets to see its mistake and to try again, where an error here would end the turn. */
const asJsonObject = (input: string): string =>
  JSON.stringify(parseObject(input || '{}') ?? { [UNREADABLE]: input.slice(0, 2000) })

/** Some servers leave the index out or give every call the same one, and some of those give no id either. */
function startsAnother(call: Call, { id, function: piece }: CallPiece): boolean {
  if (!piece?.name) return false
  if (id && call.id && id !== call.id) return true
  return Boolean(piece.arguments) && call.name !== '' && parseObject(call.input) !== undefined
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
  readonly #details: ReasoningDetail[] = []
  readonly #thinkTags = new ThinkTags()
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
    this.#finishReason = choice?.finish_reason || this.#finishReason
    const field = delta.reasoning_content ? 'reasoning_content' : 'reasoning'
    const reasoning = delta[field]
    if (typeof reasoning === 'string' && reasoning) {
      this.reasoningField = field
      yield* this.#write({ type: 'reasoningContentDelta', text: reasoning })
    }
    for (const detail of delta.reasoning_details ?? []) addDetail(this.#details, detail)
    const content = delta.content || delta.refusal || []
    for (const { text = '', thinking = [] } of typeof content === 'string' ? [{ text: content }] : content) {
      for (const thought of thinking) yield* this.#write({ type: 'reasoningContentDelta', text: thought.text })
      for (const piece of this.#thinkTags.read(text)) yield* this.#write(piece)
    }
    for (const piece of delta.tool_calls ?? []) this.#addToCall(piece)
  }

  /** Calls come last and whole, because the pieces of several can arrive in any order. */
  *end(isDone: boolean): Generator<ModelStreamEvent> {
    for (const piece of this.#thinkTags.end()) yield* this.#write(piece)
    if (this.#finishReason === 'error') throw new Error('the server gave up in the middle of the answer. Try again.')
    if (!this.#finishReason && !isDone) {
      const hasBegun = this.#openBlock !== undefined || this.#calls.length > 0
      throw new Error(
        hasBegun
          ? 'the connection ended in the middle of the answer'
          : 'the server streamed no answer. Its address usually ends in /v1.',
      )
    }
    const signature = asSignature({ reasoning_details: this.#details, extras: this.#calls.map(({ extra }) => extra) })
    if (signature && this.#calls.length > 0) yield* this.#write({ type: 'reasoningContentDelta', signature })
    yield* this.#close()
    const stopped = { length: 'maxTokens', content_filter: 'contentFiltered' }[this.#finishReason ?? 'stop']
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

  #addToCall(given: CallPiece): void {
    const { index, id, function: piece } = given
    const atIndex = this.#calls.filter((candidate) => candidate.index === index)
    let call = atIndex.findLast((candidate) => id && candidate.id === id) ?? atIndex.at(-1)
    if (!call || startsAnother(call, given)) this.#calls.push((call = { index, name: '', input: '' }))
    call.extra ??= given.extra_content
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
