import { expect, test } from 'vitest'
import type { Provider } from '../../../common/settings.ts'
import type { Step } from '../../support/mock-model.ts'
import { skippedPauses } from './skip-pauses.ts'
import { KEY, setUp, showsEverything } from './setup.ts'

/** A session on a model that gives these answers, and the last of them from then on. */
async function answering(provider: Provider, ...answers: Step[]) {
  const { start, mock } = await setUp({}, { aside: () => ({ text: 'Notes.' }) })
  mock.scripts.go = () => (answers.length > 1 ? answers.shift()! : answers[0]!)
  const model = { provider, model: 'mock', baseUrl: mock.url, apiKey: KEY, region: 'us-east-1' }
  return start({ models: { mock: model } }, showsEverything)
}

const whole = { text: 'Whole.' }
const overloaded = [
  { type: 'message_start', message: { role: 'assistant', content: [], usage: {} } },
  { type: 'content_block_start', index: 0, content_block: { type: 'tool_use', id: 'x', name: 'bash', input: {} } },
  { type: 'error', error: { type: 'overloaded_error', message: 'Overloaded' } },
]
const failed = (code: string) => [{ type: 'response.failed', response: { error: { code, message: 'It broke.' } } }]

test.each<[Provider, Step, string]>([
  ['anthropic', { events: overloaded }, 'overloaded'],
  ['openai', { events: failed('server_error') }, 'overloaded'],
  ['openai', { events: [{ type: 'error', code: 'rate_limit_exceeded', message: 'Slow down.' }] }, 'rate limit'],
  ['google', { stopReason: 'MALFORMED_FUNCTION_CALL' }, 'MALFORMED_FUNCTION_CALL'],
  ['bedrock', { stopReason: 'malformed_tool_use' }, 'cannot be read'],
])('%s is asked again after a failure inside its stream: %j', async (provider, broken, reason) => {
  const client = await answering(provider, broken, whole)

  expect(await client.prompt('LAB:go')).toMatchObject({ stopReason: 'end_turn' })

  expect([skippedPauses(), client.said()]).toEqual([[1000], 'Whole.'])
  expect(client.of('notice')).toMatchObject([{ title: expect.stringContaining(reason) }])
  expect(client.asked).toEqual([])
})

test.each<[Provider, Step, RegExp]>([
  ['openai', { events: failed('invalid_prompt') }, /failed: It broke\.$/],
  ['google', { text: 'Half', stopReason: 'RECITATION' }, /protected text \(RECITATION\)/],
  ['google', { stopReason: 'SAFETY' }, /SAFETY/],
  ['google', { events: [{ promptFeedback: { blockReason: 'PROHIBITED_CONTENT' } }] }, /refused the prompt/],
  ['anthropic', { text: 'Half', stopReason: 'model_context_window_exceeded' }, /does not fit/],
])('an answer of %s that cannot be had fails the turn, and says why: %j', async (provider, broken, reason) => {
  await expect((await answering(provider, broken)).prompt('LAB:go')).rejects.toThrow(reason)
})

test.each(['anthropic', 'bedrock'] as const)(
  'when the context of %s fills up in an answer, it goes on after a summary',
  async (provider) => {
    const client = await answering(provider, whole, { stopReason: 'model_context_window_exceeded' }, whole)
    await client.prompt('LAB:go')

    expect(await client.prompt('LAB:go')).toMatchObject({ stopReason: 'end_turn' })

    expect([client.of('compaction_update').at(-1).status, client.said()]).toEqual(['completed', 'Whole.'])
  },
)
