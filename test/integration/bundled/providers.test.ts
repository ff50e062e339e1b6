import { expect, test } from 'vitest'
import type { Provider } from '../../../common/settings.ts'
import { skippedPauses } from './skip-pauses.ts'
import { KEY, setUp, showsEverything } from './setup.ts'

const providers: [Provider, string][] = [
  ['anthropic', 'anthropic'],
  ['openai', 'responses'],
  ['openai-compatible', 'chat'],
  ['google', 'gemini'],
  ['bedrock', 'bedrock'],
]

const read = (path: string) => ({ name: 'read_file', args: { path } })
const scripts = {
  both: [{ think: 'Two files.', text: 'Reading both.', calls: [read('a'), read('b')] }, { text: 'Done.' }],
  stall: [{ text: 'Half', hold: new Promise(() => {}) }],
  limited: [{ error: { status: 429, message: 'slow down', headers: { 'retry-after': '120' } } }],
}

const modelOn = (provider: Provider, baseUrl: string, apiKey?: string) => ({
  provider,
  model: 'mock',
  baseUrl,
  apiKey,
  region: 'us-east-1',
})

test.each(providers)(
  '%s completes a turn with reasoning, text and two calls, in the built worker',
  async (provider, api) => {
    const { spawn, mock, project } = await setUp({ a: 'first file', b: 'second file' }, { scripts })
    const { client } = await spawn({ models: { mock: modelOn(provider, mock.url, KEY) } })
    await client.open(project)

    expect(await client.prompt('LAB:both')).toMatchObject({
      stopReason: 'end_turn',
      usage: { inputTokens: 200, outputTokens: 40 },
    })

    expect(client.said('agent_thought_chunk')).toContain('Two files.')
    expect(client.said()).toBe('Reading both.Done.')
    expect(mock.requests).toMatchObject([
      { api },
      { api, results: [expect.stringContaining('first file'), expect.stringContaining('second file')] },
    ])
    expect(mock.requests[1]!.raw).toContain('Reading both.')
  },
)

test.each(providers)(
  '%s says what to do about a wrong key, a rate limit and a server that is down, and hangs up on cancel',
  async (provider) => {
    const { start, mock } = await setUp({}, { scripts })
    const startWith = (key: string) => start({ models: { mock: modelOn(provider, mock.url, key) } })

    const refusal = await (await startWith('wrong-key')).prompt('LAB:hello').catch((error) => error)
    expect(refusal).toMatchObject({ message: expect.stringContaining('refused the API key'), data: { fix: 'models' } })

    const client = await startWith(KEY)
    await client.prompt('LAB:hello')
    const hungUp = new Promise((resolve) =>
      mock.server.once('request', (_, response) => response.once('close', resolve)),
    )
    const stalled = client.prompt('LAB:stall')
    await expect.poll(() => mock.requests).toHaveLength(3)
    await client.cancel()
    expect((await stalled).stopReason).toBe('cancelled')
    await hungUp

    // Bedrock's client does not pass on how long to wait, so it would be tried again.
    if (provider !== 'bedrock') {
      await expect(client.prompt('LAB:limited')).rejects.toMatchObject({
        message: expect.stringMatching(/rate limit.*Wait 120 s.*It said: slow down$/),
        data: { kind: 'limit', resetsAt: expect.any(String) },
      })
    }

    await mock.close()
    await expect(client.prompt('LAB:hello')).rejects.toMatchObject({
      message: expect.stringContaining('cannot be reached'),
      data: { fix: 'models', kind: 'network' },
    })
  },
)

test.each(['google', 'bedrock', 'openai-compatible'] as const)(
  '%s tells the user of a rate limit before it tries again',
  async (provider) => {
    const { start, mock } = await setUp()
    mock.scripts.busy = () =>
      mock.requests.length === 1 ? { error: { status: 429, message: 'slow down' } } : { text: 'At last.' }
    const client = await start({ models: { mock: modelOn(provider, mock.url, KEY) } }, showsEverything)

    await client.prompt('LAB:busy')

    expect(client.of('notice')).toMatchObject([
      { title: expect.stringContaining('rate limit'), description: 'Trying again in 1 s.' },
    ])
    expect([skippedPauses(), client.said()]).toEqual([[1000], 'At last.'])
  },
)

test('with no model, no key or no address, the user is sent to the Models page and nothing is called', async () => {
  const { start, mock, model } = await setUp()
  const cases = [
    [{ models: {} }, 'No model is set up'],
    [{ defaultModel: 'gone' }, 'no model named "gone"'],
    [{ models: { mock: modelOn('anthropic', mock.url) } }, 'ANTHROPIC_API_KEY'],
    [{ models: { mock: { ...model, baseUrl: undefined } } }, 'needs the address'],
  ] as const
  for (const [config, message] of cases) {
    await expect((await start(config)).prompt('LAB:hello')).rejects.toMatchObject({
      message: expect.stringContaining(message),
      data: { fix: 'models' },
    })
  }
  expect(mock.requests).toEqual([])
})

test('the model can be switched to another provider in a session, and the choice is kept', async () => {
  const { start, mock, model, project } = await setUp({ a: '', b: '' }, { scripts })
  const models = { local: model, claude: modelOn('anthropic', mock.url, KEY) }
  const first = await start({ models })
  await first.prompt('LAB:both')

  await first.request('session/set_config_option', { configId: 'model', value: 'claude' })
  const client = await start({ models })
  await client.reopen('resume', first.sessionId, project)
  await client.prompt('LAB:hello')

  const { api, raw } = mock.requests.at(-1)!
  expect(api).toBe('anthropic')
  expect(raw).toContain('Reading both.')
  expect(raw).not.toContain('Two files.')
})

test("a server of the user's own gets no key from the environment", async () => {
  const { spawn, mock, model, project } = await setUp()
  const { client } = await spawn(
    { models: { mock: { ...model, apiKey: undefined } } },
    { OPENAI_API_KEY: 'dummy-secret', OPENAI_ORG_ID: 'org-secret' },
  )
  await client.open(project)

  await expect(client.prompt('LAB:hello')).rejects.toThrow(/needs an API key.*MOCK_KEY/)

  expect(JSON.stringify(mock.requests[0]!.headers)).not.toContain('secret')
})

test('a request for another machine goes to the proxy, and one for this machine does not', async () => {
  const { spawn, mock, model, project } = await setUp()
  const models = { local: model, remote: { ...model, baseUrl: 'https://model.invalid/v1' } }
  const { client } = await spawn({ models }, { HTTP_PROXY: mock.url, HTTPS_PROXY: mock.url })
  await client.open(project)

  await client.prompt('LAB:hello')
  await client.request('session/set_config_option', { configId: 'model', value: 'remote' })
  await expect(client.prompt('LAB:hello')).rejects.toThrow('cannot be reached')

  expect(new Set(mock.strays)).toEqual(new Set(['CONNECT model.invalid:443']))
})

test('an answer of the Responses API that breaks off fails the turn', async () => {
  const { start, mock } = await setUp()
  mock.scripts.cut = [
    {
      events: [
        { type: 'response.created', response: {} },
        { type: 'response.output_text.delta', delta: 'Half' },
      ],
    },
  ]
  const client = await start({ models: { mock: modelOn('openai', mock.url, KEY) } })
  await expect(client.prompt('LAB:cut')).rejects.toThrow('middle of the answer')
})

test('bedrock signs with AWS credentials when it has no key, and commands do not see them', async () => {
  const { spawn, mock, project, root } = await setUp()
  mock.scripts.env = [{ tool: 'shell', command: 'echo "[$AWS_SECRET_ACCESS_KEY]"' }, { text: 'Done.' }]
  const credentials = { HOME: root, AWS_ACCESS_KEY_ID: 'dummy', AWS_SECRET_ACCESS_KEY: 'secret' }
  const { client } = await spawn({ models: { mock: modelOn('bedrock', mock.url) } }, credentials)
  await client.open(project)

  await client.prompt('LAB:env')

  expect(mock.requests[0]!.headers.authorization).toMatch(/^AWS4-HMAC-SHA256 /)
  expect(client.calls[0].output).toBe('[]')
})
