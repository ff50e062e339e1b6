import { hash } from 'node:crypto'
import type { ModelStreamEvent } from '@strands-agents/sdk'
import type {
  Response,
  ResponseCreateParamsStreaming,
  ResponseOutputItem,
  ResponseStreamEvent,
} from 'openai/resources/responses/responses'
import type { WorkerModel } from '../../../common/worker-config.ts'
import { Blocks } from '../blocks.ts'
import type { Connection } from '../connection.ts'
import { bearer, BROKEN_OFF, ProviderError, streamEvents, withPath } from '../http.ts'
import { requestWriter } from '../wire.ts'
import { type Echo, inputItems } from './request.ts'

function* endItem(item: ResponseOutputItem, blocks: Blocks): Generator<ModelStreamEvent> {
  const keep = (echo: Echo): Generator<ModelStreamEvent> => blocks.sign(JSON.stringify(echo))
  if (item.type === 'function_call') yield* blocks.call(item.call_id, item.name, item.arguments)
  else if (item.type === 'message' && item.phase) yield* keep({ type: 'phase', phase: item.phase })
  // Nothing is stored at OpenAI, so an item without its content could not be looked up again.
  else if (item.type === 'reasoning' && item.encrypted_content)
    yield* keep({ type: 'reasoning', id: item.id, summary: item.summary, encrypted_content: item.encrypted_content })
  yield* blocks.close()
}

function* endResponse(
  { usage, incomplete_details: incomplete }: Response,
  blocks: Blocks,
): Generator<ModelStreamEvent> {
  yield* blocks.close()
  if (usage) {
    const { input_tokens: inputTokens, output_tokens: outputTokens, input_tokens_details: cache } = usage
    const cached = { cacheReadInputTokens: cache?.cached_tokens, cacheWriteInputTokens: cache?.cache_write_tokens }
    yield {
      type: 'modelMetadataEvent',
      usage: { inputTokens, outputTokens, totalTokens: inputTokens + outputTokens, ...cached },
    }
  }
  const stopped = incomplete && (incomplete.reason === 'content_filter' ? 'contentFiltered' : 'maxTokens')
  yield { type: 'modelMessageStopEvent', stopReason: stopped ?? (blocks.hasCalls ? 'toolUse' : 'endTurn') }
}

/** OpenAI's Responses API. Strands' own adapter sends back neither the reasoning nor the phase of an answer. */
export function responsesConnection({ model, apiKey, baseUrl = '', maxTokens }: WorkerModel): Connection {
  const write = requestWriter('input', inputItems)
  return async function* (messages, options) {
    const { toolSpecs = [], effort } = options
    const instructions = options.systemPrompt as string | undefined
    const fields: ResponseCreateParamsStreaming = {
      model,
      instructions,
      stream: true,
      store: false,
      max_output_tokens: maxTokens,
      // Requests with the same key go to the same cache.
      prompt_cache_key: hash('sha1', instructions ?? ''),
      tools: toolSpecs.map(({ name, description, inputSchema }) => ({
        type: 'function',
        name,
        description,
        parameters: inputSchema as Record<string, unknown>,
        strict: false,
      })),
      ...(effort && {
        reasoning: { effort: effort as 'medium', summary: 'auto' },
        include: ['reasoning.encrypted_content'],
      }),
    }
    const blocks = new Blocks()
    let response: Response | undefined
    yield { type: 'modelMessageStartEvent', role: 'assistant' }
    for await (const data of streamEvents(
      withPath(baseUrl, '/responses'),
      bearer(apiKey),
      write(fields, messages),
      options,
    )) {
      if (response) continue
      const event = JSON.parse(data) as ResponseStreamEvent
      switch (event.type) {
        case 'response.output_text.delta':
        case 'response.refusal.delta':
          yield* blocks.write({ type: 'textDelta', text: event.delta })
          break
        case 'response.reasoning_summary_part.added':
          if (event.summary_index > 0) yield* blocks.write({ type: 'reasoningContentDelta', text: '\n\n' })
          break
        case 'response.reasoning_summary_text.delta':
        case 'response.reasoning_text.delta':
          yield* blocks.write({ type: 'reasoningContentDelta', text: event.delta })
          break
        case 'response.output_item.done':
          yield* endItem(event.item, blocks)
          break
        case 'response.completed':
        case 'response.incomplete':
          response = event.response
          break
        case 'response.failed':
          throw new ProviderError(event.response.error ?? { code: 'server_error', message: 'the response failed' })
        case 'error':
          throw new ProviderError(event)
      }
    }
    if (!response) throw new Error(BROKEN_OFF)
    yield* endResponse(response, blocks)
  }
}
