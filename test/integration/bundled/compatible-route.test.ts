import { expect, onTestFinished, test, vi } from 'vitest'
import { text } from '../../support/bridge-client.ts'
import type { Step } from '../../support/mock-model.ts'
import { setUp, showsEverything } from './setup.ts'

const chunk = (delta: object, finish_reason?: string) => ({ choices: [{ delta, finish_reason }] })
const piece = (index: number | undefined, args: unknown, id?: string) =>
  chunk({ tool_calls: [{ index, id, function: { name: id && 'read_file', arguments: args } }] })
const [A, B] = ['{"path":"a"}', '{"path":"b"}']

test.each([
  [
    'interleaved arguments',
    [piece(0, '{"path"', 'x'), piece(1, '{"path"', 'y'), piece(0, ':"a"}'), piece(1, ':"b"}'), chunk({}, 'tool_calls')],
  ],
  ['no role, and "stop" after calls', [piece(0, A, 'x'), piece(1, B, 'y'), chunk({}, 'stop')]],
  ['no index', [piece(undefined, A, 'x'), piece(undefined, B, 'y'), chunk({}, 'tool_calls')]],
  ['one id twice', [piece(0, A, 'x'), piece(1, B, 'x'), chunk({}, 'tool_calls')]],
  [
    'empty ids under one index',
    [0, 1].map((at) =>
      chunk({ tool_calls: [{ index: 0, id: '', function: { name: 'read_file', arguments: [A, B][at] } }] }, 'stop'),
    ),
  ],
  ['no finish reason', [piece(0, A, 'x'), piece(1, B, 'y'), '[DONE]']],
  ['arguments as objects', [piece(0, { path: 'a' }, 'x'), piece(0, { path: 'b' }, 'y'), chunk({}, 'tool_calls')]],
])('the compatible route runs both calls from a server that sends %s', async (_, events) => {
  const { start, mock } = await setUp({ a: 'first', b: 'second' })
  mock.scripts.odd = ({ step }) => (step ? { text: 'Done.' } : { events: [chunk({ reasoning: 'Hm.' }), ...events] })
  const client = await start()

  await client.prompt('LAB:odd')

  const [, , assistant, ...results] = mock.requests[1]!.body.messages
  expect(results.map(({ content }: any) => content)).toEqual(['1\tfirst\n', '1\tsecond\n'])
  expect(new Set(results.map(({ tool_call_id }: any) => tool_call_id)).size).toBe(2)
  expect(assistant).toMatchObject({ content: '', reasoning: 'Hm.' })
  expect(client.said('agent_thought_chunk')).toBe('Hm.')
})

test('broken arguments go back to the model as an error, and an answer that breaks off fails the turn', async () => {
  const { start, mock } = await setUp()
  mock.scripts.broken = [{ events: [piece(0, '{"path":', 'x'), chunk({}, 'tool_calls')] }, { text: 'Sorry.' }]
  mock.scripts.cut = [{ events: [chunk({ content: 'Half' })] }]
  const client = await start()

  expect(await client.prompt('LAB:broken')).toMatchObject({ stopReason: 'end_turn' })
  expect(mock.requests[1]!.results[0]).toContain('arguments are wrong')
  expect(client.asked).toEqual([])
  await expect(client.prompt('LAB:cut')).rejects.toThrow('middle of the answer')
  await client.prompt('LAB:hello')
  expect(mock.requests.at(-1)!.body.messages.at(-2).content).toMatch(/^Half/)
})

test.each([
  ['tags cut anywhere', Array.from('\n<think>a<b</think>\n\nSay <think>.', (content) => chunk({ content }))],
  [
    'parts',
    [
      chunk({ content: [{ type: 'thinking', thinking: [{ type: 'text', text: 'a<b' }] }] }),
      chunk({ content: 'Say <think>.' }),
    ],
  ],
])('reasoning that comes inside the content, as %s, is told from the answer', async (_, events) => {
  const { start, mock } = await setUp()
  mock.scripts.odd = [{ events: [...events, chunk({}, 'stop'), chunk({}, '')] }]
  const client = await start()
  await client.prompt('LAB:odd')
  expect([client.said('agent_thought_chunk'), client.said()]).toEqual(['a<b', 'Say <think>.'])
})

test('signed reasoning goes back whole to the model that wrote it, and to no other', async () => {
  const { start, mock, model } = await setUp({ a: 'first' })
  const detail = (fields: object) => chunk({ reasoning_details: [{ type: 'reasoning.text', index: 0, ...fields }] })
  const extra_content = { google: { thought_signature: 'sealed' } }
  const signedCall = chunk(
    { tool_calls: [{ index: 0, id: 'x', function: { name: 'read_file', arguments: A }, extra_content }] },
    'tool_calls',
  )
  mock.scripts.signed = [
    { events: [detail({ text: 'H' }), detail({ text: 'm' }), detail({ signature: 'sealed' }), signedCall] },
    { text: 'Done.' },
  ]
  const client = await start({ models: { mock: model, other: { ...model, model: 'other' } } })

  await client.prompt('LAB:signed')
  await client.request('session/set_config_option', { configId: 'model', value: 'other' })
  await client.prompt('LAB:hello')

  expect(mock.requests[1]!.body.messages[2]).toMatchObject({
    reasoning_details: [{ type: 'reasoning.text', text: 'Hm', signature: 'sealed' }],
    tool_calls: [{ extra_content }],
  })
  expect(mock.requests[2]!.raw).not.toContain('sealed')
})

test.each([
  [{ error: { code: 402, message: 'no money' } }, 'out of credit'],
  [chunk({}, 'error'), 'gave up'],
])('a failure that comes inside the stream fails the turn: %j', async (event, message) => {
  const { start, mock } = await setUp()
  mock.scripts.failing = [{ events: [event, '[DONE]'] }]
  await expect((await start()).prompt('LAB:failing')).rejects.toThrow(message)
})

test('an earlier image outlasts a rate limit and a wrong key, but not a model that takes no images', async () => {
  const { start, mock } = await setUp()
  const image = { type: 'image', mimeType: 'image/png', data: 'iVBORw0KGgo=' } as const
  const client = await start()
  await client.prompt([text('LAB:hello'), image])
  async function imagesAfter(error: NonNullable<Step['error']>) {
    mock.scripts.failing = [{ error }]
    await expect(client.prompt('LAB:failing')).rejects.toThrow(error.message)
    await client.prompt('LAB:hello')
    return mock.requests.at(-1)!.raw.split(image.data).length - 1
  }

  expect(await imagesAfter({ status: 429, message: 'slow down', headers: { 'retry-after': '60' } })).toBe(1)
  expect(await imagesAfter({ status: 401, message: 'who are you' })).toBe(1)
  expect(await imagesAfter({ status: 400, message: 'this model does not support images' })).toBe(0)
})

test.each([
  ['before its answer', ''],
  ['in the middle of it', 'Half'],
])('a model that is silent for 30 seconds %s is reported, and the turn waits on', async (_, content) => {
  const { promise: hold, resolve: release } = Promise.withResolvers<void>()
  const { promise: asked, resolve: noteAsked } = Promise.withResolvers<void>()
  const { start, mock } = await setUp()
  mock.scripts.slow = () => (noteAsked(), { events: [chunk({ content }), chunk({}, 'stop'), '[DONE]'], hold })
  const client = await start({}, showsEverything)
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] })
  onTestFinished(() => void vi.useRealTimers())
  const turn = client.prompt('LAB:slow')
  await asked
  await client.until(() => client.said() === content)

  vi.advanceTimersByTime(30_000)
  await client.until(() => client.of('notice').length > 0)
  release()

  expect(await turn).toMatchObject({ stopReason: 'end_turn' })
  expect(client.of('notice')).toMatchObject([{ title: expect.stringContaining('silent for 30 seconds') }])
})
