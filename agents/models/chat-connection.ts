import { APIError, OpenAI } from 'openai'
import { _iterSSEMessages as serverSentEvents } from 'openai/core/streaming'
import type { ChatCompletionChunk } from 'openai/resources/chat/completions'
import type { WorkerModel } from '../../common/worker-config.ts'
import { ChatAnswer } from './chat-answer.ts'
import { chatRequest } from './chat-request.ts'
import type { Connection } from './connection.ts'

/** Left to itself, the client would add what it finds in the environment to a request for any endpoint. */
const isolated = { organization: null, project: null, adminAPIKey: null }

/** Chat completions, as local servers and gateways speak them. */
export function chatConnection({ model, apiKey, baseUrl: baseURL, maxTokens: max_tokens }: WorkerModel): Connection {
  // The client insists on a key, and a local server needs none.
  const client = new OpenAI({ ...isolated, baseURL, apiKey: apiKey ?? 'none', maxRetries: 0 })
  let reasoningField: string | undefined
  return {
    async *stream(messages, options) {
      const request = { model, max_tokens, ...chatRequest(messages, options, reasoningField) }
      // The client's own stream hides `[DONE]`, which is the only sign of a whole answer that some servers give.
      const response = await client.chat.completions
        .create({ ...request, stream: true, stream_options: { include_usage: true } }, { signal: options.cancelSignal })
        .asResponse()
      const ids = messages.flatMap(({ content }) =>
        content.flatMap((block) => (block.type === 'toolUseBlock' ? [block.toolUseId] : [])),
      )
      const answer = new ChatAnswer(new Set(ids))
      let isDone = false
      yield { type: 'modelMessageStartEvent', role: 'assistant' }
      for await (const { data } of serverSentEvents(response, new AbortController())) {
        if ((isDone ||= data.startsWith('[DONE]')) || !data.trim()) continue
        options.onProgress()
        const chunk = JSON.parse(data) as Partial<ChatCompletionChunk> & { error?: object }
        if (chunk.error) throw new APIError(undefined, chunk.error, undefined, response.headers)
        yield* answer.read(chunk)
      }
      reasoningField = answer.reasoningField ?? reasoningField
      yield* answer.end(isDone)
    },
  }
}
