import { openRouter, providers } from '../../common/providers.ts'
import type { ModelSettings, Provider } from '../../common/settings.ts'

export interface Preset {
  /** The name that a model made from it starts with. */
  readonly id: string
  readonly title: string
  readonly description: string
  readonly settings: ModelSettings
  /** Where a key can be had. */
  readonly keyPage?: string
}

const hosted = (provider: Provider, description: string, keyPage?: string): Preset => ({
  id: provider,
  title: providers[provider].name,
  description,
  settings: { provider, model: providers[provider].model ?? '' },
  keyPage,
})

const compatible = (id: string, title: string, description: string, more: Partial<ModelSettings>): Preset => ({
  id,
  title,
  description,
  settings: { provider: 'openai-compatible', model: '', ...more },
})

const local = (id: string, title: string, port: number): Preset =>
  compatible(id, title, 'On this machine', { baseUrl: `http://127.0.0.1:${port}/v1` })

const other = compatible('custom', 'Other server', 'OpenAI-compatible', {})

export const presets: readonly Preset[] = [
  hosted('anthropic', 'Claude', 'https://console.anthropic.com/settings/keys'),
  hosted('openai', 'GPT', 'https://platform.openai.com/api-keys'),
  hosted('google', 'Gemini', 'https://aistudio.google.com/apikey'),
  local('ollama', 'Ollama', 11434),
  local('lm-studio', 'LM Studio', 1234),
  local('llama-cpp', 'llama.cpp', 8080),
  {
    ...compatible('openrouter', 'OpenRouter', 'Many models, one key', { baseUrl: openRouter.baseUrl }),
    keyPage: 'https://openrouter.ai/keys',
  },
  hosted('bedrock', 'Your AWS account'),
  other,
]

export const presetOf = ({ provider, baseUrl }: ModelSettings): Preset =>
  presets.find(
    ({ settings }) =>
      settings.provider === provider && (provider !== 'openai-compatible' || settings.baseUrl === baseUrl),
  ) ?? other
