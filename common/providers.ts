import type { ModelSettings, Provider, Settings } from './settings.ts'

interface ProviderFacts {
  readonly name: string
  /** The standard variables for a key, in order of preference, and for an endpoint and a model. */
  readonly keyVariables: readonly string[]
  readonly urlVariable?: string
  readonly modelVariable?: string
  readonly baseUrl?: string
  /** The model to use when nothing names one. */
  readonly model?: string
}

export const providers: Readonly<Record<Provider, ProviderFacts>> = {
  anthropic: {
    name: 'Anthropic',
    keyVariables: ['ANTHROPIC_API_KEY'],
    urlVariable: 'ANTHROPIC_BASE_URL',
    modelVariable: 'ANTHROPIC_MODEL',
    baseUrl: 'https://api.anthropic.com',
    model: 'claude-sonnet-4-6',
  },
  openai: {
    name: 'OpenAI',
    keyVariables: ['OPENAI_API_KEY'],
    urlVariable: 'OPENAI_BASE_URL',
    modelVariable: 'OPENAI_MODEL',
    baseUrl: 'https://api.openai.com/v1',
    model: 'gpt-5.4',
  },
  google: {
    name: 'Google',
    keyVariables: ['GEMINI_API_KEY', 'GOOGLE_API_KEY'],
    urlVariable: 'GOOGLE_GEMINI_BASE_URL',
    modelVariable: 'GEMINI_MODEL',
    baseUrl: 'https://generativelanguage.googleapis.com',
    model: 'gemini-3.5-flash',
  },
  bedrock: {
    name: 'Amazon Bedrock',
    keyVariables: ['AWS_BEARER_TOKEN_BEDROCK'],
    urlVariable: 'AWS_ENDPOINT_URL_BEDROCK_RUNTIME',
    model: 'global.anthropic.claude-sonnet-4-6',
  },
  'openai-compatible': { name: 'OpenAI-compatible', keyVariables: [] },
}

export const openRouter = { baseUrl: 'https://openrouter.ai/api/v1', keyVariable: 'OPENROUTER_API_KEY' } as const

const VENDORS = [
  'AI_GATEWAY|ANTHROPIC|AUGMENT|AZURE_OPENAI|BAILIAN|CEREBRAS|CLAUDE|CLINE|CODEBUDDY|CODEX|COHERE|COPILOT|CURSOR',
  'DASHSCOPE|DEEPINFRA|DEEPSEEK|FACTORY|FIREWORKS|GEMINI|GOOGLE_GENERATIVE_AI|GROK|GROQ|JUNIE|KIMI|KIRO|LITELLM|MINIMAX',
  'MISTRAL|MOONSHOT|OLLAMA|OPENAI|OPENCODE|OPENROUTER|PERPLEXITY|QODER|QWEN|SAMBANOVA|TOGETHER|XAI|ZAI|ZHIPU',
].join('|')

const VENDOR_KEY = new RegExp(
  `^((${VENDORS})_(\\w+_)?(KEY|TOKEN)|CO_API_KEY|GOOGLE_API_KEY|AZURE_API_KEY|AWS_BEARER_TOKEN_BEDROCK)$`,
  'i',
)

/** Whether a variable holds a key for a model: a vendor's usual one, or one that a model in the settings names. */
export const isModelKey = (name: string, settings: Pick<Settings, 'models'>): boolean =>
  VENDOR_KEY.test(name) || Object.values(settings.models ?? {}).some((model) => model.apiKeyEnv === name)

export const isLoopback = (url: string): boolean =>
  /^https?:\/\/(localhost|127\.0\.0\.1|\[::1\])(:\d+)?(\/|$)/i.test(url)

export const withAddress = <Model extends ModelSettings>(model: Model): Model => ({
  ...model,
  baseUrl: model.baseUrl ?? providers[model.provider].baseUrl,
})

/** How the catalogue of models and prices finds a provider. A server on this machine is not in it. */
export function catalogueProviderOf({
  provider,
  baseUrl,
}: Pick<ModelSettings, 'provider' | 'baseUrl'>): { providerId?: string; providerApiUrl?: string } | undefined {
  if (provider !== 'openai-compatible') return { providerId: provider === 'bedrock' ? 'aws' : provider }
  return baseUrl && !isLoopback(baseUrl) ? { providerApiUrl: baseUrl } : undefined
}

/** Bedrock can sign with AWS credentials, and a server of one's own may need nothing. */
export const needsKey = ({ provider, baseUrl }: ModelSettings): boolean =>
  provider === 'openai-compatible' ? baseUrl === openRouter.baseUrl : provider !== 'bedrock'
