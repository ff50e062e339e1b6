import { Record } from 'effect'
import type { Settings } from '../../../common/settings.ts'
import type { Variables } from './login-shell.ts'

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
export const isModelKey = (name: string, settings: Settings): boolean =>
  VENDOR_KEY.test(name) || Object.values(settings.models ?? {}).some((model) => model.apiKeyEnv === name)

export const withoutModelKeys = (variables: Variables, settings: Settings): Variables =>
  Record.filter(variables, (_, name) => !isModelKey(name, settings))
