import { catalogueProviderOf } from '../../common/providers.ts'
import type { WorkerModel } from '../../common/worker-config.ts'
import { promptTokens } from '../bridge/usage.ts'
import type { ModelFacts } from './facts.ts'

/** A model's context size and prices, from the catalogue that Pydantic keeps. It is bundled, and never fetched. */
export async function lookUp(model: WorkerModel): Promise<Partial<ModelFacts>> {
  const provider = catalogueProviderOf(model)
  if (!provider) return {}
  const { calcPrice } = await import('@pydantic/genai-prices')
  const entry = calcPrice({}, model.model, provider)?.model
  if (!entry) return {}
  return {
    contextWindow: entry.context_window,
    price(usage) {
      const tokens = {
        input_tokens: promptTokens(usage),
        cache_read_tokens: usage.cacheReadInputTokens ?? 0,
        cache_write_tokens: usage.cacheWriteInputTokens ?? 0,
        output_tokens: usage.outputTokens,
      }
      return calcPrice(tokens, model.model, provider)?.total_price
    },
  }
}
