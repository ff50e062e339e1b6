import { catalogueProviderOf } from '../../common/providers.ts'
import type { ModelSettings } from '../../common/settings.ts'

/** An agent needs a large context, and a model that writes text. */
const MIN_CONTEXT = 100_000
const NOT_FOR_AGENTS = /audio|image|live|realtime|research|search|tts|^regional\./

/** Ids to suggest for a provider, from the catalogue that also gives the worker its prices. Higher versions come first. */
export async function knownModels(settings: Pick<ModelSettings, 'provider' | 'baseUrl'>): Promise<string[]> {
  const wanted = catalogueProviderOf(settings)
  const provider = wanted && (await import('@pydantic/genai-prices')).findProvider(wanted)
  return (
    (provider?.models ?? [])
      .filter(
        ({ id, deprecated, context_window = Infinity }) =>
          !deprecated && context_window >= MIN_CONTEXT && !NOT_FOR_AGENTS.test(id),
      )
      // Google's part of the catalogue also has what only Vertex AI serves.
      .filter(({ id, context_window }) =>
        settings.provider === 'google' ? id.startsWith('gemini') : settings.baseUrl || context_window,
      )
      .map(({ id }) => id)
      .sort((a, b) => b.localeCompare(a, 'en', { numeric: true }))
  )
}
