import type { ModelInfo } from '@anthropic-ai/sdk/resources/models'
import type { WorkerModel } from '../../common/worker-config.ts'
import { promptTokens } from '../bridge/usage.ts'
import { anthropicHeaders, anthropicUrl } from './anthropic/connection.ts'
import type { ModelFacts } from './facts.ts'
import { geminiModelUrl } from './gemini/connection.ts'
import { bearer, ProviderError, send, withPath } from './http.ts'
import { CLAUDE_ADAPTIVE, CLAUDE_BY_BUDGET, USUAL } from './reasoning.ts'

const ANSWER_MS = 4000

type Facts = Partial<ModelFacts>
/** Gives nothing for an address that the server does not have. */
type Ask = <Answer>(url: string, body?: object, patienceMs?: number) => Promise<Answer | undefined>

/** An entry of `/models`. Each server has its own name for the context size. */
interface Listed {
  readonly id: string
  readonly owned_by?: string
  readonly context_length?: number
  readonly context_window?: number
  readonly max_context_length?: number
  readonly max_model_len?: number
  readonly loaded_context_length?: number
  readonly supported_parameters?: string[]
  /** US dollars a token. */
  readonly pricing?: { readonly prompt?: string; readonly completion?: string; readonly input_cache_read?: string }
}

async function ofAnthropic(model: WorkerModel, ask: Ask): Promise<Facts> {
  const listing = await ask<{ data?: ModelInfo[] }>(anthropicUrl(model, '/models?limit=1000'))
  // An alias leaves out the date.
  const found = listing?.data?.find(({ id }) => id === model.model || id.replace(/-\d{8}$/, '') === model.model)
  const sizes = { contextWindow: found?.max_input_tokens || undefined, maxTokens: found?.max_tokens || undefined }
  if (!found?.capabilities) return sizes
  const { thinking, effort } = found.capabilities
  if (!thinking.types.adaptive.supported)
    return { ...sizes, reasoning: thinking.supported ? CLAUDE_BY_BUDGET : undefined }
  const efforts = (['low', 'medium', 'high', 'xhigh', 'max'] as const).filter((level) => effort[level]?.supported)
  return { ...sizes, reasoning: efforts.length > 0 ? { ...CLAUDE_ADAPTIVE, efforts } : undefined }
}

/** Only a model that is loaded shows the size that it runs with, which is often a small part of what it was trained for. */
async function ofOllama(root: string, model: string, ask: Ask): Promise<Facts> {
  async function loadedSize(): Promise<number | undefined> {
    const running = await ask<{ models?: { name: string; context_length?: number }[] }>(`${root}/api/ps`)
    return running?.models?.find(({ name }) => name === model || name === `${model}:latest`)?.context_length
  }
  const shown = await ask<{ capabilities?: string[]; parameters?: string }>(`${root}/api/show`, { model })
  let size = await loadedSize()
  // A request with no prompt loads the model, which the turn would have to wait for in any case.
  if (!size && shown) size = await ask(`${root}/api/generate`, { model, stream: false }, 300_000).then(loadedSize)
  size ??= Number(/^num_ctx\s+(\d+)/m.exec(shown?.parameters ?? '')?.[1]) || undefined
  const reasoning = shown?.capabilities?.includes('thinking') ? USUAL : undefined
  return size ? { contextWindow: size, reasoning, isSelfHosted: true, cutsInSilence: true } : { reasoning }
}

function priceOf({ pricing }: Listed): Facts {
  const [input, output] = [Number(pricing?.prompt), Number(pricing?.completion)]
  if (!(input >= 0 && output >= 0)) return {}
  const cached = Number(pricing?.input_cache_read ?? input)
  return {
    price: (usage) =>
      promptTokens(usage) * input + (usage.cacheReadInputTokens ?? 0) * (cached - input) + usage.outputTokens * output,
  }
}

async function ofCompatible({ baseUrl = '', model }: WorkerModel, ask: Ask): Promise<Facts> {
  const root = baseUrl.replace(/(\/v1)?\/?$/, '')
  const listing = (await ask<{ data?: Listed[] }>(withPath(baseUrl, '/models')))?.data ?? []
  const found = listing.find(({ id }) => id === model || id === `${model}:latest`)
  const owner = (found ?? listing[0])?.owned_by
  const size = found?.context_length ?? found?.context_window ?? found?.max_model_len ?? found?.max_context_length

  if (owner === 'llamacpp') {
    const props = await ask<{ default_generation_settings?: { n_ctx?: number } }>(
      `${root}/props?model=${encodeURIComponent(model)}`,
    )
    return { contextWindow: props?.default_generation_settings?.n_ctx || undefined, isSelfHosted: true }
  }
  // LM Studio's name for it.
  if (owner === 'organization_owner') {
    const loaded = (await ask<{ data?: Listed[] }>(`${root}/api/v0/models`))?.data?.find(({ id }) => id === model)
    return { contextWindow: loaded?.loaded_context_length, isSelfHosted: true }
  }
  if (!size && (owner === 'library' || (found?.id ?? model).includes(':') || root.endsWith(':11434')))
    return ofOllama(root, model, ask)
  if (owner === 'deepseek')
    return { contextWindow: size, reasoning: { efforts: ['low', 'high', 'max'], initial: 'high' } }
  const reasoning = found?.supported_parameters?.includes('reasoning') ? USUAL : undefined
  return { contextWindow: size, reasoning, ...(found && priceOf(found)) }
}

/** What a provider says of one of its models. Nothing if it could not be asked: the turn itself will then say why. */
export async function askProvider(model: WorkerModel, listed: Facts, signal: AbortSignal): Promise<Facts | undefined> {
  const { provider, apiKey = '' } = model
  const askWith =
    (headers: Record<string, string>): Ask =>
    async (url, body, patienceMs = ANSWER_MS) => {
      try {
        const response = await send(
          url,
          headers,
          AbortSignal.any([signal, AbortSignal.timeout(patienceMs)]),
          JSON.stringify(body),
        )
        return (await response.json()) as never
      } catch (error) {
        if (error instanceof ProviderError || error instanceof SyntaxError) return undefined
        throw error
      }
    }
  try {
    if (provider === 'openai-compatible') return await ofCompatible(model, askWith(bearer(apiKey)))
    if (provider === 'anthropic') return await ofAnthropic(model, askWith(anthropicHeaders(model)))
    if (provider !== 'google' || listed.contextWindow) return {}
    const found = await askWith({ 'x-goog-api-key': apiKey })<{ inputTokenLimit?: number }>(geminiModelUrl(model))
    return { contextWindow: found?.inputTokenLimit }
  } catch {
    return undefined
  }
}
