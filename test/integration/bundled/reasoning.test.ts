import { expect, test } from 'vitest'
import { reasoningOf } from '../../../agents/models/reasoning.ts'
import type { Provider } from '../../../common/settings.ts'
import { text } from '../../support/bridge-client.ts'
import type { Step } from '../../support/mock-model.ts'
import { cachedContentOf } from '../../support/mock-model/refusals.ts'
import { KEY, setUp, showsEverything } from './setup.ts'

const read = (path: string) => ({ name: 'read_file', args: { path } })
const work: Step[] = [
  { think: 'First thought.', text: 'Reading.', phase: 'commentary', calls: [read('a'), read('b.png')] },
  { think: 'Second thought.', text: 'Done.', phase: 'final_answer' },
]
const files = { a: 'text', 'b.png': Buffer.of(137, 0) }

const on = (provider: Provider, model: string, url: string, more?: object) => ({
  provider,
  model,
  baseUrl: provider === 'openai-compatible' ? `${url}/v1` : url,
  apiKey: KEY,
  region: 'us-east-1',
  ...more,
})

const effortOf = (options: any[]) => options.find(({ id }) => id === 'effort')

test.each([
  ['anthropic', 'claude-opus-5', '"thinking":{"type":"adaptive"', '"thinking":"First thought."'],
  ['anthropic', 'claude-haiku-4-5', '"budget_tokens":8192', '"thinking":"First thought."'],
  ['bedrock', 'global.anthropic.claude-sonnet-4-6', '"output_config":{"effort":"high"}', 'First thought.'],
  ['openai', 'gpt-5.4', '"effort":"medium"', /"encrypted_content":"\S+"\},\{[^}]+"phase":"commentary"/],
  ['google', 'gemini-3.5-flash', '"thinkingLevel":"MEDIUM"', /"thoughtSignature":"\S{28}"/],
  ['google', 'gemini-2.5-flash', '"thinkingBudget":8192', /"thoughtSignature":"\S{28}"/],
  ['openai-compatible', 'deepseek-v4-pro', '"stream":true', '"reasoning_content":"First thought."'],
  ['openai-compatible', 'mistral-large', '"stream":true', 'data:image/png'],
] as const)(
  '%s %s is asked to reason, gets back what it needs after a restart, and each request begins with the last',
  async (provider, id, asked, echoed) => {
    const { start, mock, project } = await setUp(files, { scripts: { work } })
    const models = { mock: on(provider, id, mock.url) }
    const first = await start({ models })
    await first.prompt('LAB:work')
    const client = await start({ models })
    await client.reopen('resume', first.sessionId, project)

    expect(await client.prompt('LAB:work')).toMatchObject({ stopReason: 'end_turn' })

    expect(mock.requests[0]!.raw).toContain(asked)
    expect(mock.requests[2]!.raw).toMatch(echoed)
    const contents = mock.requests.map(({ body }) => cachedContentOf(body))
    expect(contents.slice(1).map((content, at) => content.startsWith(contents[at]!))).toEqual([true, true, true])
  },
)

test('one conversation passes through every provider, and none is sent what it would refuse', async () => {
  const { start, mock } = await setUp(files, { scripts: { work } })
  const models = {
    claude: on('anthropic', 'claude-haiku-4-5', mock.url),
    deepseek: on('openai-compatible', 'deepseek-v4-pro', mock.url),
    gpt: on('openai', 'gpt-4.1', mock.url),
    gemini: on('google', 'gemini-3.5-flash', mock.url),
    aws: on('bedrock', 'global.anthropic.claude-opus-5', mock.url),
  }
  const client = await start({ models })
  for (const value of [...Object.keys(models), 'claude']) {
    await client.request('session/set_config_option', { configId: 'model', value })
    await client.prompt([text('LAB:work')])
    expect(client.said()).toBe('Reading.Done.')
  }
})

test.each(['claude-opus-5', 'claude-haiku-4-5'])(
  '%s goes on after a summary in mid-turn, and after new instructions',
  async (id) => {
    const { start, mock, write } = await setUp({ a: 'words\n'.repeat(50) }, { aside: () => ({ text: 'Notes.' }) })
    const calls = () => mock.requests.filter(({ script }) => script).length
    mock.scripts.long = () =>
      calls() > 7
        ? { think: 'Enough.', text: 'Done.' }
        : {
            think: 'More.',
            calls: [{ name: 'read_file', args: { path: 'a', offset: calls() } }],
            inputTokens: calls() === 6 ? 9000 : 100,
          }
    const client = await start(
      { models: { mock: on('anthropic', id, mock.url, { contextWindow: 10_000 }) } },
      showsEverything,
    )

    await client.prompt('LAB:long')
    expect(client.of('compaction_update').map(({ status }) => status)).toEqual(['in_progress', 'completed'])
    expect(client.said()).toBe('Done.')

    write('AGENTS.md', 'Use tabs.')
    await client.prompt('LAB:hello')
    expect(mock.requests.at(-1)!.body.thinking).toBeDefined()
  },
)

test("the effort is an option of the models that have one, with the provider's own levels once it has been asked", async () => {
  const { start, mock, model, project } = await setUp()
  const yes = { supported: true }
  const capabilities = { thinking: { ...yes, types: { adaptive: yes } }, effort: { low: yes, high: yes, max: yes } }
  mock.pages['/v1/models'] = { data: [{ id: 'claude-opus-9-20290101', max_input_tokens: 2_000_000, capabilities }] }
  const client = await start({ models: { claude: on('anthropic', 'claude-opus-9', mock.url), plain: model } })
  const choose = (configId: string, value: string) => client.request('session/set_config_option', { configId, value })
  expect(effortOf((await client.open(project)).configOptions)).toMatchObject({
    category: 'thought_level',
    currentValue: 'high',
  })

  await client.prompt('LAB:hello')
  expect(client.of('usage_update')).toMatchObject([{ size: 2_000_000 }])
  expect(effortOf(client.of('config_option_update')[0].configOptions).options).toHaveLength(3)
  await choose('effort', 'max')
  await client.prompt('LAB:hello')
  expect(mock.requests[1]!.body.output_config).toEqual({ effort: 'max' })

  expect(effortOf((await choose('model', 'plain')).configOptions)).toBeUndefined()
})

test('a provider that refuses the effort is asked without it from then on', async () => {
  const { start, mock } = await setUp()
  const error = { status: 400, message: 'Your organization must be verified to generate reasoning summaries.' }
  mock.scripts.picky = ({ body }) => (body.reasoning ? { error } : { text: 'Fine.' })
  const client = await start({ models: { mock: on('openai', 'gpt-5.4', mock.url) } }, showsEverything)

  await client.prompt('LAB:picky')
  expect([client.said(), client.of('notice')[0].description]).toEqual(['Fine.', error.message])
  await client.prompt('LAB:picky')
  expect(mock.requests).toHaveLength(3)
})

test.each([
  [400, 'messages[3]: unknown variant `image_url`, expected `text`'],
  [404, 'No endpoints found that support image input'],
  [500, 'image input is not supported'],
])(
  'a model that refuses an image with %i goes on without it, and another model still gets it',
  async (status, message) => {
    const { start, mock } = await setUp(files)
    mock.scripts.look = ({ model, raw, step }) =>
      model === 'blind' && raw.includes('data:image') ? { error: { status, message } } : work[Math.min(step, 1)]!
    mock.scripts.again = [{ text: 'Again.' }]
    const models = {
      mock: on('openai-compatible', 'blind', mock.url),
      seeing: on('openai-compatible', 'seeing', mock.url),
    }
    const client = await start({ models }, showsEverything)

    expect(await client.prompt('LAB:look')).toMatchObject({ stopReason: 'end_turn' })
    expect(client.of('notice')).toMatchObject([{ description: message }])
    await client.prompt('LAB:again')
    expect(mock.requests.at(-1)!.raw).toContain('cannot read')
    await client.request('session/set_config_option', { configId: 'model', value: 'seeing' })
    await client.prompt('LAB:again')
    expect(mock.requests.map(({ raw }) => raw.includes('data:image'))).toEqual([false, true, false, false, true])
  },
)

test.each([
  ['claude-3-5-haiku-latest', undefined],
  ['claude-3-7-sonnet-20250219', true],
  ['claude-opus-4-20250514', true],
  ['us.anthropic.claude-opus-4-5-20251101-v1:0', true],
  ['claude-sonnet-4-6', false],
  ['claude-fable-5-1', false],
])('the id %s tells whether thinking takes a budget', (model, byBudget) => {
  const reasoning = reasoningOf({ provider: 'anthropic', model })
  expect(reasoning && Boolean(reasoning.byBudget)).toBe(byBudget)
})

test('the size and the cost come from the catalogue, cached tokens included, and the cost adds up across restarts', async () => {
  const { start, mock, project } = await setUp()
  mock.scripts.paid = [{ text: 'Hello.', inputTokens: 2000, cachedTokens: 1000 }]
  const models = { mock: on('anthropic', 'claude-sonnet-4-6', mock.url) }
  const first = await start({ models })
  await first.prompt('LAB:paid')
  const client = await start({ models })
  await client.reopen('resume', first.sessionId, project)

  await client.prompt('LAB:paid')

  // $3 for a million new tokens, $0.30 for cached ones, and $15 for output.
  const amount = expect.closeTo((2 * (2000 * 3 + 1000 * 0.3 + 20 * 15)) / 1e6, 8)
  expect(client.of('usage_update')).toMatchObject([{ used: 3020, size: 1_000_000, cost: { amount, currency: 'USD' } }])
})

test("a gateway's list gives the size, the effort and the price, and its bill counts over the price", async () => {
  const { start, mock } = await setUp()
  const pricing = { prompt: '0.001', completion: '0.01' }
  mock.pages['/v1/models'] = {
    data: [{ id: 'mock', context_length: 64_000, supported_parameters: ['reasoning'], pricing }],
  }
  const usage = { prompt_tokens: 1, completion_tokens: 1, cost: 2 }
  mock.scripts.billed = [{ events: [{ choices: [{ delta: { content: 'Hi' }, finish_reason: 'stop' }], usage }] }]
  const client = await start()

  await client.prompt('LAB:hello')
  await client.prompt('LAB:billed')

  expect(client.of('usage_update')).toMatchObject([{ size: 64_000, cost: { amount: expect.closeTo(2.3) } }])
  expect(mock.requests[0]!.body.reasoning_effort).toBe('medium')
})

test('Ollama is asked for the size that it runs with, and is sent nothing that it would cut', async () => {
  const { start, mock, model } = await setUp()
  let running: object[] = []
  Object.assign(mock.pages, {
    '/v1/models': { data: [{ id: 'qwen3:latest', owned_by: 'library' }] },
    '/api/show': { capabilities: ['tools'], model_info: { 'qwen3.context_length': 262_144 } },
    '/api/generate': () => (running = [{ name: 'qwen3:latest', context_length: 4096 }]),
    '/api/ps': () => ({ models: running }),
  })
  const client = await start({ models: { mock: { ...model, model: 'qwen3', contextWindow: 32_768 } } }, showsEverything)

  await client.prompt('LAB:hello')
  expect(client.of('usage_update')).toMatchObject([{ size: 4096 }])
  expect(client.of('notice')).toMatchObject([{ description: expect.stringContaining('OLLAMA_CONTEXT_LENGTH') }])
  const long = `LAB:hello ${'word '.repeat(6000)}`
  await expect(client.prompt(long)).rejects.toThrow('runs the model with 4096')

  running = [{ name: 'qwen3:latest', context_length: 65_536 }]
  await client.prompt(long)
  expect(client.of('usage_update')).toMatchObject([{ size: 32_768 }])
})

test.each([
  ['llamacpp', '/props', { default_generation_settings: { n_ctx: 20_000 } }],
  [
    'organization_owner',
    '/api/v0/models',
    { data: [{ id: 'mock', max_context_length: 1e5, loaded_context_length: 20_000 }] },
  ],
])('a server whose models belong to %s is asked at %s', async (owned_by, path, page) => {
  const { start, mock } = await setUp()
  Object.assign(mock.pages, { '/v1/models': { data: [{ id: 'mock', owned_by }] }, [path]: page })
  const client = await start()
  await client.prompt('LAB:hello')
  expect(client.of('usage_update')).toMatchObject([{ size: 20_000 }])
})
