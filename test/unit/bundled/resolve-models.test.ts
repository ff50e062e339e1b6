import { expect, test } from 'vitest'
import type { ModelSettings } from '../../../common/settings.ts'
import { isStrandsAgent } from '../../../main/models/index.ts'
import { resolveModels, secretName } from '../../../main/models/resolve.ts'

const env = { ANTHROPIC_API_KEY: 'a', OPENAI_API_KEY: 'o', GEMINI_API_KEY: 'g', OPENROUTER_API_KEY: 'r', MINE: 'm' }
const resolve = (model: Partial<ModelSettings>, more = {}, stored = {}) =>
  resolveModels({ models: { it: { provider: 'openai', model: 'x', ...model } } }, { ...env, ...more }, stored).models
    .it!

test('each standard key gives a model with no set-up, at the standard address variable', () => {
  expect(resolveModels({}, {}, {})).toEqual({ models: {}, defaultModel: undefined })
  expect(
    resolveModels({}, { ...env, ANTHROPIC_BASE_URL: 'http://a.test', OPENAI_BASE_URL: 'http://o.test/v1' }, {}),
  ).toMatchObject({
    defaultModel: 'anthropic',
    models: {
      anthropic: { apiKey: 'a', baseUrl: 'http://a.test' },
      openai: { apiKey: 'o', baseUrl: 'http://o.test/v1', provider: 'openai-compatible' },
      google: { apiKey: 'g' },
    },
  })
})

test('a model in settings comes before those of the environment', () => {
  expect(resolveModels({ models: { mine: { provider: 'google', model: 'x' } } }, env, {}).defaultModel).toBe('mine')
})

test.each<[Partial<ModelSettings>, string | undefined]>([
  [{}, 'o'],
  [{ baseUrl: 'https://api.openai.com/v1' }, 'o'],
  [{ baseUrl: 'http://127.0.0.1:4000' }, 'o'],
  [{ baseUrl: 'https://other.test/v1' }, undefined],
  [{ baseUrl: 'http://localhost.other.test' }, undefined],
  [{ baseUrl: 'http://localhost:1@other.test' }, undefined],
  [{ provider: 'openai-compatible', baseUrl: 'http://127.0.0.1:11434/v1' }, undefined],
  [{ provider: 'openai-compatible', baseUrl: 'https://openrouter.ai/api/v1' }, 'r'],
  [{ baseUrl: 'https://other.test/v1', apiKeyEnv: 'MINE' }, 'm'],
  [{ apiKeyEnv: 'UNSET' }, undefined],
])('a key goes only where it belongs: %o gets %s', (model, key) => {
  expect(resolve(model).apiKey).toBe(key)
})

test('a stored key comes first, and does not follow a changed address', () => {
  const stored = { [secretName('it', { provider: 'openai', model: 'x' })]: 'stored' }
  expect(resolve({}, { OPENAI_BASE_URL: 'https://other.test' }, stored)).toEqual({
    provider: 'openai',
    model: 'x',
    apiKey: 'stored',
  })
  expect(resolve({ baseUrl: 'https://other.test' }, {}, stored).apiKey).toBeUndefined()
})

test('the worker serves bundled agents and those defined by prompt, model or tools, but none with a command', () => {
  const agents = { docs: { tools: [] }, mine: { command: 'x', systemPrompt: 'y' }, reviewer: { command: 'x' } }
  expect(
    ['coder', 'tour', 'docs', 'mine', 'reviewer', 'claude'].filter((id) => isStrandsAgent(id, { agents })),
  ).toEqual(['coder', 'tour', 'docs'])
})
