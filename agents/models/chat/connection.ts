import { ContextWindowOverflowError } from '@strands-agents/sdk'
import type { ChatCompletionChunk } from 'openai/resources/chat/completions'
import { openRouter } from '../../../common/providers.ts'
import type { WorkerModel } from '../../../common/worker-config.ts'
import type { Connection } from '../connection.ts'
import { bearer, ProviderError, streamEvents, withPath } from '../http.ts'
import { requestWriter } from '../wire.ts'
import { ChatAnswer } from './answer.ts'
import { chatMessages } from './request.ts'

const CHARACTERS_PER_TOKEN = 4

type Chunk = Partial<ChatCompletionChunk> & { error?: unknown; usage?: { cost?: unknown } | null }

function assertFits(request: string, contextWindow: number): void {
  const tokens = Math.round(request.replace(/;base64,[^"]*/g, '').length / CHARACTERS_PER_TOKEN)
  if (tokens <= contextWindow) return
  throw new ContextWindowOverflowError(`about ${tokens} tokens, and the server runs the model with ${contextWindow}`)
}

/** Chat completions, as local servers and gateways speak them. */
export function chatConnection({ model, apiKey, baseUrl = '', maxTokens }: WorkerModel): Connection {
  // These refuse a message without the field, even one that another model wrote.
  const always =
    /deepseek|kimi|moonshot/i.test(`${baseUrl} ${model}`) && !model.includes('/') ? { reasoning_content: '' } : {}
  // Claude caches nothing unless it is told to.
  const cache = baseUrl === openRouter.baseUrl && model.includes('claude') && { cache_control: { type: 'ephemeral' } }
  const write = requestWriter('messages', (message) => chatMessages(message, always))

  return async function* (messages, options) {
    const { systemPrompt, toolSpecs = [], effort, facts } = options
    const tools = toolSpecs.map(({ name, description, inputSchema: parameters }) => ({
      type: 'function',
      function: { name, description, parameters },
    }))
    const fields = {
      model,
      max_tokens: maxTokens,
      reasoning_effort: effort,
      stream: true,
      stream_options: { include_usage: true },
      ...cache,
      ...(tools.length > 0 && { tools }),
    }
    const request = write(fields, messages, {
      opening: systemPrompt ? [{ role: 'system', content: systemPrompt }] : [],
    })
    if (facts.cutsInSilence) assertFits(request, facts.contextWindow)

    const isTaken = (id: string): boolean =>
      messages.some(({ content }) => content.some((block) => block.type === 'toolUseBlock' && block.toolUseId === id))
    const answer = new ChatAnswer(isTaken)
    // `[DONE]` is the only sign of a whole answer that some servers give.
    let isDone = false
    yield { type: 'modelMessageStartEvent', role: 'assistant' }
    for await (const data of streamEvents(withPath(baseUrl, '/chat/completions'), bearer(apiKey), request, options)) {
      if ((isDone ||= data.startsWith('[DONE]'))) continue
      const chunk = JSON.parse(data) as Chunk
      if (chunk.error) throw new ProviderError(chunk)
      if (typeof chunk.usage?.cost === 'number') options.onCost(chunk.usage.cost)
      yield* answer.read(chunk)
    }
    yield* answer.end(isDone)
  }
}
