import type { ModelSettings, Provider } from '../../common/settings.ts'

export type ModelForm = Readonly<Record<Exclude<keyof ModelSettings, 'provider'> | 'name' | 'key', string>>

export const formOf = (name: string, settings: ModelSettings): ModelForm => ({
  name,
  key: '',
  model: settings.model,
  baseUrl: settings.baseUrl ?? '',
  apiKeyEnv: settings.apiKeyEnv ?? '',
  region: settings.region ?? '',
  contextWindow: String(settings.contextWindow ?? ''),
  maxTokens: String(settings.maxTokens ?? ''),
})

/** An empty field is left out. */
export function settingsOf(provider: Provider, form: ModelForm): ModelSettings {
  const texts = (['baseUrl', 'apiKeyEnv', 'region'] as const).map((field) => [field, form[field].trim()])
  const numbers = (['contextWindow', 'maxTokens'] as const).map((field) => [field, Math.trunc(Number(form[field]))])
  return {
    provider,
    model: form.model.trim(),
    ...Object.fromEntries([...texts, ...numbers].filter(([, value]) => value)),
  }
}

const originOf = (url = ''): string | undefined => URL.parse(url)?.origin

/** A stored key is tied to the server that it was given for. Saving another server's address deletes it. */
export const isSameServer = (a: ModelSettings, b: ModelSettings): boolean => originOf(a.baseUrl) === originOf(b.baseUrl)
