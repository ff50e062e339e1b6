import { BedrockModel } from '@strands-agents/sdk'
import type { WorkerModel } from '../../common/worker-config.ts'
import { CLAUDE_MAX_TOKENS, thinkingFields } from './claude-thinking.ts'
import type { Connection } from './connection.ts'

/** Bedrock's Converse API, through Strands and AWS's own client, which signs the requests. */
export async function bedrockConnection(model: WorkerModel): Promise<Connection> {
  const { model: modelId, apiKey, baseUrl: endpoint, region } = model
  const { FetchHttpHandler } = await import('@smithy/fetch-http-handler')
  // With a key there is no need to look for AWS credentials. The default handler needs HTTP/2 and knows no proxy.
  const auth = apiKey && { token: { token: apiKey }, authSchemePreference: ['httpBearerAuth'] }
  const clientConfig = { endpoint, maxAttempts: 1, requestHandler: new FetchHttpHandler(), ...auth }
  const isClaude = modelId.includes('claude')
  const maxTokens = model.maxTokens ?? (isClaude ? CLAUDE_MAX_TOKENS : undefined)
  const cache = isClaude && { cacheConfig: { strategy: 'auto' as const } }
  // A client keeps the credentials that it has found, so there is one for each way of thinking and not one a call.
  const clients = new Map<string, BedrockModel>()
  return (messages, options) => {
    const fields = thinkingFields(messages, options, maxTokens ?? CLAUDE_MAX_TOKENS)
    const key = JSON.stringify(fields)
    const thinking = fields.thinking ? { additionalRequestFields: fields } : {}
    const client =
      clients.get(key) ?? new BedrockModel({ modelId, region, maxTokens, clientConfig, ...cache, ...thinking })
    clients.set(key, client)
    return client.stream(messages, options)
  }
}
