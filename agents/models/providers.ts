import { BedrockModel, type Model } from '@strands-agents/sdk'
import { providers } from '../../common/providers.ts'
import type { Provider } from '../../common/settings.ts'
import type { WorkerModel } from '../../common/worker-config.ts'
import type { Connection } from './connection.ts'

/** Every current Claude model can write this much in one answer. */
const CLAUDE_MAX_TOKENS = 32_000

/** For a model that ignores `cancelSignal` and so has to be built around each call's signal. That costs little. */
const perCall = (create: (signal?: AbortSignal) => Model): Connection => ({
  contextWindow: create().getConfig().contextWindowLimit,
  stream: (messages, options) => create(options.cancelSignal).stream(messages, options),
})

const shared = (model: Model): Connection => perCall(() => model)

/** A key in a header of its own would follow a redirect to any host. */
const fetchWith =
  (signal?: AbortSignal): typeof fetch =>
  (url, init) =>
    fetch(url, {
      ...init,
      redirect: 'error',
      signal: AbortSignal.any([signal, init?.signal].filter((one) => one != null)),
    })

/** Each loads its client on first use. None retries by itself: that would be a silent wait. */
const connectors: Record<Provider, (model: WorkerModel) => Promise<Connection>> = {
  async anthropic({ model: modelId, apiKey, baseUrl, maxTokens = CLAUDE_MAX_TOKENS }) {
    const { AnthropicModel } = await import('@strands-agents/sdk/models/anthropic')
    // The client adds /v1 itself, and people often give it too.
    const clientConfig = { baseURL: baseUrl?.replace(/\/v1\/?$/, ''), authToken: null, maxRetries: 0 }
    const cacheConfig = { strategy: 'auto' } as const
    return perCall(
      (signal) =>
        new AnthropicModel({
          modelId,
          apiKey,
          maxTokens,
          cacheConfig,
          clientConfig: { ...clientConfig, fetch: fetchWith(signal) },
        }),
    )
  },

  async openai({ model: modelId, apiKey, baseUrl: baseURL, maxTokens }) {
    const [{ OpenAIModel }, { responsesClient }] = await Promise.all([
      import('@strands-agents/sdk/models/openai'),
      import('./responses-client.ts'),
    ])
    const client = responsesClient({ apiKey, baseURL, maxRetries: 0 })
    return shared(new OpenAIModel({ api: 'responses', modelId, maxTokens, client }))
  },

  'openai-compatible': async (model) => (await import('./chat-connection.ts')).chatConnection(model),

  async google({ model: modelId, apiKey, baseUrl, maxTokens: maxOutputTokens }) {
    const { GoogleModel } = await import('@strands-agents/sdk/models/google')
    const clientConfig = { vertexai: false, httpOptions: { baseUrl } }
    return perCall(
      (abortSignal) => new GoogleModel({ modelId, apiKey, clientConfig, params: { maxOutputTokens, abortSignal } }),
    )
  },

  async bedrock({ model: modelId, apiKey, baseUrl: endpoint, region, maxTokens }) {
    const { FetchHttpHandler } = await import('@smithy/fetch-http-handler')
    // With a key there is no need to look for AWS credentials. The default handler needs HTTP/2 and knows no proxy.
    const auth = apiKey && { token: { token: apiKey }, authSchemePreference: ['httpBearerAuth'] }
    const clientConfig = { endpoint, maxAttempts: 1, requestHandler: new FetchHttpHandler(), ...auth }
    const claude = modelId.includes('claude') && {
      maxTokens: maxTokens ?? CLAUDE_MAX_TOKENS,
      cacheConfig: { strategy: 'auto' as const },
    }
    return shared(new BedrockModel({ modelId, region, maxTokens, clientConfig, ...claude }))
  },
}

export const connect = (model: WorkerModel): Promise<Connection> =>
  connectors[model.provider]({ ...model, baseUrl: model.baseUrl ?? providers[model.provider].baseUrl })
