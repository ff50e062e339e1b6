import type { ModelStreamEvent, Usage } from '@strands-agents/sdk'
import type { ChatCompletionChunk } from 'openai/resources/chat/completions'
import { Blocks, newCallId, parseObject } from '../blocks.ts'
import { BROKEN_OFF, ProviderError } from '../http.ts'
import { addDetail, asSignature, type ReasoningDetail } from './echo.ts'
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
  readonly #isTaken: (id: string) => boolean
  readonly #blocks = new Blocks()
  readonly #calls: Call[] = []
  readonly #details: ReasoningDetail[] = []
  readonly #thinkTags = new ThinkTags()
  #reasoningField?: string
  #finishReason?: string
  #usage?: Usage

  /** `isTaken` says whether an earlier call has this id. Some servers use the same one again. */
  constructor(isTaken: (id: string) => boolean) {
    this.#isTaken = isTaken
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
      this.#reasoningField = field
      yield* this.#blocks.write({ type: 'reasoningContentDelta', text: reasoning })
    }
    for (const detail of delta.reasoning_details ?? []) addDetail(this.#details, detail)
    const content = delta.content || delta.refusal || []
    for (const { text = '', thinking = [] } of typeof content === 'string' ? [{ text: content }] : content) {
      for (const thought of thinking) yield* this.#blocks.write({ type: 'reasoningContentDelta', text: thought.text })
      for (const piece of this.#thinkTags.read(text)) yield* this.#blocks.write(piece)
    }
    for (const piece of delta.tool_calls ?? []) this.#addToCall(piece)
  }

  /** Calls come last and whole, because the pieces of several can arrive in any order. */
  *end(isDone: boolean): Generator<ModelStreamEvent> {
    for (const piece of this.#thinkTags.end()) yield* this.#blocks.write(piece)
    if (this.#finishReason === 'error') throw new Error('the server gave up in the middle of the answer. Try again.')
    // DeepSeek's way to say that it is overloaded.
    if (this.#finishReason === 'insufficient_system_resource')
      throw new ProviderError({ code: 503, message: this.#finishReason })
    if (!this.#finishReason && !isDone) {
      const hasBegun = this.#blocks.hasBegun || this.#calls.length > 0
      throw new Error(hasBegun ? BROKEN_OFF : 'the server streamed no answer. Its address usually ends in /v1.')
    }
    const extras = this.#calls.map(({ extra }) => extra)
    const signature = asSignature({ field: this.#reasoningField, reasoning_details: this.#details, extras })
    yield* signature ? this.#blocks.sign(signature) : this.#blocks.close()
    const stopped = { length: 'maxTokens', content_filter: 'contentFiltered' }[this.#finishReason ?? 'stop']
    for (const [index, { id, name, input }] of stopped ? [] : this.#calls.entries()) {
      const isNew = id && !this.#isTaken(id) && this.#calls.findIndex((call) => call.id === id) === index
      yield* this.#blocks.call(isNew ? id : newCallId(), name, input)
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
}
