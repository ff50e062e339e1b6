import { BeforeInvocationEvent } from '@strands-agents/sdk'
import { expect, test, vi } from 'vitest'
import { text } from '../../support/bridge-client.ts'
import { call, calling, never, setUp } from './setup.ts'

const image = { type: 'image', mimeType: 'image/png', data: 'iVBORw0KGgo=' } as const

test('a prompt of text alone reaches the agent as one string', async () => {
  const { agent, start } = await setUp()
  const own = agent()
  const stream = vi.spyOn(own, 'stream')
  await (await start({ agentFactory: () => own })).prompt([text('LAB:hi'), text('two')])
  expect(stream.mock.calls[0]![0]).toBe('LAB:hi\ntwo')
})

test('images, links and embedded resources reach the model', async () => {
  const { start, sent } = await setUp()

  await (
    await start()
  ).prompt([
    text('LAB:hi'),
    image,
    { type: 'resource_link', name: 'a b.ts', uri: 'file:///src/a%20b.ts' },
    { type: 'resource', resource: { uri: 'file:///notes.md', text: 'embedded words' } },
    { type: 'resource', resource: { uri: 'file:///shot.png', mimeType: 'image/png', blob: image.data } },
    { type: 'resource', resource: { uri: 'file:///paper.pdf', mimeType: 'application/pdf', blob: 'JVBERg==' } },
    { type: 'resource', resource: { uri: 'file:///a.zip', mimeType: 'application/zip', blob: 'UEs=' } },
  ])

  const picture = { type: 'image', source: { media_type: 'image/png', data: image.data } }
  expect(sent().body.messages[0].content).toMatchObject([
    { text: 'LAB:hi' },
    picture,
    { text: '[a b.ts](/src/a b.ts)' },
    { text: expect.stringMatching(/notes\.md[^]*embedded words/) },
    picture,
    { type: 'document', source: { data: 'JVBERg==' } },
    { text: expect.stringContaining('cannot be shown') },
  ])
})

test('a prompt that no model can take is refused, and the session goes on', async () => {
  const client = await (await setUp()).start()
  await expect(client.prompt([{ ...image, mimeType: 'image/tiff' }])).rejects.toThrow('image/tiff')
  await expect(client.prompt(' ')).rejects.toThrow('empty')
  expect(await client.prompt('LAB:hi')).toMatchObject({ stopReason: 'end_turn' })
})

test('reasoning is sent as thoughts, text piece by piece, and usage with both', async () => {
  const client = await (await setUp({ think: [{ think: 'Let me see.', text: 'Here it is.' }] })).start()

  const response = await client.prompt('LAB:think')

  expect(client.said('agent_thought_chunk')).toBe('Let me see.')
  expect(client.of('agent_message_chunk').map(({ content }) => content.text)).toEqual(['Here ', 'it is.'])
  expect(client.of('usage_update')).toMatchObject([{ used: 120, size: 5000 }])
  expect(response.usage).toMatchObject({ inputTokens: 100, outputTokens: 20, totalTokens: 120 })
})

test('an answer that a hook gives in place of the model is shown', async () => {
  const { agent, start } = await setUp()
  const own = agent()
  own.addHook(BeforeInvocationEvent, (event) => void (event.cancel = 'Not today.'))
  const client = await start({ agentFactory: () => own })
  await client.prompt('LAB:hi')
  expect(client.said()).toBe('Not today.')
})

test('running out of tokens is a stop reason, and the model remembers how far it came', async () => {
  const { start, sent } = await setUp({ long: [{ text: 'Chapter one', calls: [call('act')], truncated: true }] })
  const client = await start()

  expect(await client.prompt('LAB:long')).toMatchObject({ stopReason: 'max_tokens' })

  expect(client.calls).toMatchObject([{ status: 'failed' }])
  await client.prompt('LAB:hi')
  expect(sent().raw).toContain('Chapter one')
  expect(sent().raw).not.toContain('tool_use')
})

test('a refusal and a limit on turns have their own stop reasons', async () => {
  const { agent, start } = await setUp({ loop: [{ calls: [call('act')] }] })
  const refusing = agent()
  refusing.model.stream = async function* () {
    yield { type: 'modelMessageStartEvent', role: 'assistant' }
    yield { type: 'modelMessageStopEvent', stopReason: 'contentFiltered' }
  }
  const limited = agent()
  const stream = limited.stream.bind(limited)
  limited.stream = (input, options) => stream(input, { ...options, limits: { turns: 2 } })

  expect(await (await start({ agentFactory: () => refusing })).prompt('x')).toMatchObject({ stopReason: 'refusal' })
  expect(await (await start({ agentFactory: () => limited })).prompt('LAB:loop')).toMatchObject({
    stopReason: 'max_turn_requests',
  })
})

test('a failure carries its reason, and an image that the model refused does not fail later turns', async () => {
  const { start, sent } = await setUp({ blind: [{ error: { status: 400, message: 'no images here' } }] })
  const client = await start()

  await expect(client.prompt([text('LAB:blind'), image])).rejects.toThrow('no images here')

  await client.prompt('LAB:hi')
  expect(sent().body.messages.map(({ role }: any) => role)).toEqual(['user'])
  expect(sent().raw).not.toContain(image.data)
})

test('a second prompt is refused while one runs, and other sessions go on', async () => {
  const client = await (await setUp({ stall: [{ text: 'Wait', hold: never }] })).start()
  const { sessionId } = client
  const first = client.prompt('LAB:stall')
  await client.until(() => client.said() === 'Wait')

  await expect(client.prompt('LAB:hi')).rejects.toThrow('still answering')
  await client.open()
  expect(await client.prompt('LAB:hi')).toMatchObject({ stopReason: 'end_turn' })

  await client.request('session/close', { sessionId })
  expect(await first).toMatchObject({ stopReason: 'cancelled' })
})

test('a cancel straight after the prompt is not lost', async () => {
  const { start, ran } = await setUp({ act: calling(call('act')) })
  const client = await start()
  const [response] = await Promise.all([client.prompt('LAB:act'), client.cancel()])
  expect(response.stopReason).toBe('cancelled')
  expect(ran).toEqual([])
})

test('a cancel ends the turn while the model is silent, keeps the partial answer, and frees the agent', async () => {
  const { start, sent } = await setUp({ stall: [{ text: 'Half an answer', hold: never }] })
  const client = await start()
  const turn = client.prompt('LAB:stall')
  await client.until(() => client.said() === 'Half an answer')

  void client.cancel()
  const next = client.prompt('LAB:hi')

  expect([(await turn).stopReason, (await next).stopReason]).toEqual(['cancelled', 'end_turn'])
  expect(sent().raw).toContain('Half an answer')
  expect(sent().raw).not.toContain('Cancelled by user')
})

test('a cancel ends the turn even when a tool ignores it', async () => {
  const { start, toolNamed, ran } = await setUp({ hang: calling(call('hang')) })
  const client = await start({}, { tools: [toolNamed('hang', () => never)] })
  const turn = client.prompt('LAB:hang')
  await expect.poll(() => ran).toEqual(['hang'])

  await client.cancel()

  expect(await turn).toMatchObject({ stopReason: 'cancelled' })
  expect(client.calls).toMatchObject([{ status: 'failed' }])
  expect(await client.prompt('LAB:hi')).toMatchObject({ stopReason: 'end_turn' })
})
