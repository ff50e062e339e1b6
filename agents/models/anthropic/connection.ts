import type { RawContentBlockDelta, RawMessageStreamEvent, Usage } from '@anthropic-ai/sdk/resources/messages'
import type { ModelStreamEvent } from '@strands-agents/sdk'
import type { WorkerModel } from '../../../common/worker-config.ts'
import { Blocks } from '../blocks.ts'
import { CLAUDE_MAX_TOKENS, thinkingFields } from '../claude-thinking.ts'
import type { Connection } from '../connection.ts'
import { BROKEN_OFF, ProviderError, streamEvents } from '../http.ts'
import { requestWriter } from '../wire.ts'
import { CACHE_MARK, markedForCache, messageOf, REDACTED } from './request.ts'

/** The new results, the answer before them, and the end of the last request, where the cache has its entry. */
const MARKED_MESSAGES = 3

const STOP_REASONS: Record<string, string> = { end_turn: 'endTurn', max_tokens: 'maxTokens', tool_use: 'toolUse' }

/** People often give the address with its /v1. */
export const anthropicUrl = ({ baseUrl = '' }: WorkerModel, path: string): string =>
  `${baseUrl.replace(/(\/v1)?\/?$/, '')}/v1${path}`

export const anthropicHeaders = ({ apiKey = '' }: WorkerModel): Record<string, string> => ({
  'x-api-key': apiKey,
  'anthropic-version': '2023-06-01',
})

function* readDelta(delta: RawContentBlockDelta, blocks: Blocks): Generator<ModelStreamEvent> {
  if (delta.type === 'text_delta') yield* blocks.write({ type: 'textDelta', text: delta.text })
  else if (delta.type === 'thinking_delta') yield* blocks.write({ type: 'reasoningContentDelta', text: delta.thinking })
  else if (delta.type === 'signature_delta') yield* blocks.sign(delta.signature)
  else if (delta.type === 'input_json_delta') blocks.addToCall(delta.partial_json)
}

function usageEvent(usage: Partial<Usage>): ModelStreamEvent {
  const [cacheReadInputTokens, cacheWriteInputTokens] = [
    usage.cache_read_input_tokens ?? 0,
    usage.cache_creation_input_tokens ?? 0,
  ]
  const inputTokens = (usage.input_tokens ?? 0) + cacheReadInputTokens + cacheWriteInputTokens
  const outputTokens = usage.output_tokens ?? 0
  const totalTokens = inputTokens + outputTokens
  return {
    type: 'modelMetadataEvent',
    usage: { inputTokens, outputTokens, totalTokens, cacheReadInputTokens, cacheWriteInputTokens },
  }
}

/** Anthropic's Messages API. Its own client loses an error that comes while the reader of the stream is busy. */
export function anthropicConnection(model: WorkerModel): Connection {
  const write = requestWriter('messages', (message) => [messageOf(message)])
  return async function* (messages, options) {
    const { systemPrompt: text, toolSpecs = [], facts } = options
    const max_tokens = model.maxTokens ?? Math.min(CLAUDE_MAX_TOKENS, facts.maxTokens ?? Infinity)
    const tools = toolSpecs.map(({ name, description, inputSchema }) => ({
      name,
      description,
      input_schema: inputSchema,
    }))
    const fields = {
      model: model.model,
      max_tokens,
      stream: true,
      ...thinkingFields(messages, options, max_tokens),
      ...(tools.length > 0 && { tools }),
      ...(text && { system: [{ type: 'text', text, ...CACHE_MARK }] }),
    }
    const closing = messages.slice(-MARKED_MESSAGES).map(markedForCache)
    const request = write(fields, messages.slice(0, -MARKED_MESSAGES), { closing })
    const blocks = new Blocks()
    const usage: Partial<Usage> = {}
    let stopReason: string | null = null
    yield { type: 'modelMessageStartEvent', role: 'assistant' }
    for await (const data of streamEvents(
      anthropicUrl(model, '/messages'),
      anthropicHeaders(model),
      request,
      options,
    )) {
      const event = JSON.parse(data) as RawMessageStreamEvent | { type: 'error' }
      switch (event.type) {
        case 'message_start':
          Object.assign(usage, event.message.usage)
          break
        case 'content_block_start': {
          const block = event.content_block
          if (block.type === 'tool_use') yield* blocks.startCall(block.id, block.name)
          else if (block.type === 'redacted_thinking') yield* blocks.sign(REDACTED + block.data)
          break
        }
        case 'content_block_delta':
          yield* readDelta(event.delta, blocks)
          break
        case 'content_block_stop':
          yield* blocks.close()
          break
        case 'message_delta':
          stopReason = event.delta.stop_reason
          Object.assign(usage, Object.fromEntries(Object.entries(event.usage ?? {}).filter(([, count]) => count)))
          break
        case 'error':
          throw new ProviderError(event)
      }
    }
    if (!stopReason) throw new Error(BROKEN_OFF)
    yield usageEvent(usage)
    yield { type: 'modelMessageStopEvent', stopReason: STOP_REASONS[stopReason] ?? stopReason }
  }
}
