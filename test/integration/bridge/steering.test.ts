import { Agent } from '@strands-agents/sdk'
import { expect, test } from 'vitest'
import { FileSessionStore } from '../../../agents/bridge/index.ts'
import { connectTo, scratchFolder, text } from '../../support/bridge-client.ts'
import { call, calling, never, setUp } from './setup.ts'

const steer = (client: { request(method: string, params: object): Promise<any> }, words: string) =>
  client.request('_session/steering', { prompt: [text(words)] })

const count = (whole: string, part: string) => whole.split(part).length - 1

test('a message sent while a call waits is read before the next call, which does not start', async () => {
  const { start, ran, sent } = await setUp({ two: calling(call('act'), call('read_file')) })
  const client = await start({ permissions: { default: 'ask' } })
  client.answer = () => steer(client, 'Use the other file.').then(() => 'reject_once')

  await client.prompt('LAB:two')

  expect(client.handshake._meta).toEqual({ steering: { supported: true } })
  expect([client.asked.length, ran]).toEqual([1, []])
  expect(sent().body.messages.at(-1).content).toMatchObject([
    { content: expect.stringContaining('rejected') },
    { content: expect.stringContaining('sent a message first') },
    { text: 'Use the other file.' },
  ])
})

test('a message sent during the last answer gets an answer in the same turn, and one sent later is not kept', async () => {
  const { promise: hold, resolve: release } = Promise.withResolvers<void>()
  const { start, sent } = await setUp({ slow: [{ text: 'First.', hold }] })
  const client = await start()
  const turn = client.prompt('LAB:slow')
  await client.until(() => client.said() === 'First.')

  expect(await steer(client, 'LAB:hi')).toEqual({ outcome: 'injected' })
  release()
  await turn

  expect(client.said()).toBe('First.Hello.')
  expect(await steer(client, 'too late')).toEqual({ outcome: 'promptRequired', reason: 'noRunningTurn' })
  await expect(client.request('_session/steering', { prompt: 'words' })).rejects.toThrow('content blocks')
  await client.prompt('LAB:hi')
  expect(sent().raw).not.toContain('too late')
})

test('a message that a stop kept from the model reaches it with the next prompt', async () => {
  const { start, sent } = await setUp({ stall: [{ text: 'Half', hold: never }] })
  const client = await start()
  const turn = client.prompt('LAB:stall')
  await client.until(() => client.said() === 'Half')
  await steer(client, 'Mind the tests.')
  await client.cancel()
  await turn

  await client.prompt('LAB:hi')

  expect(sent().raw).toMatch(/The user stopped this answer.*Mind the tests/)
})

test.each([
  ['an answer', [{ text: 'Half an answer', hold: never }]],
  ['a call', [{ text: 'Half an answer', calls: [call('hang')] }]],
])('a turn whose client goes during %s is not told to the model as a stop by the user', async (_, script) => {
  const { app, agent, toolNamed, ran, sent } = await setUp({ cut: script })
  const shared = app({ agentFactory: () => agent({ tools: [toolNamed('hang', () => never)] }) })
  const first = await connectTo(shared)
  const { sessionId } = await first.open()
  first.prompt('LAB:cut').catch(() => {})
  await expect.poll(() => first.said() === 'Half an answer' && ('hold' in script[0]! || ran.length > 0)).toBe(true)

  const client = await connectTo(shared)
  await client.reopen('resume', sessionId)
  await client.prompt('LAB:hi')

  expect(sent().raw).toMatch(/Half an answer.*interrupted/)
  expect(sent().raw).not.toMatch(/user (stopped|cancelled)|Cancelled by user/)
})

test('after a crash the model knows what it had said, and which call it had started', async () => {
  const { app, agent, toolNamed, ran, sent } = await setUp({ cut: [{ text: 'Migrating.', calls: [call('hang')] }] })
  const config = {
    agentFactory: () => agent({ tools: [toolNamed('hang', () => never)] }),
    sessionStore: new FileSessionStore(scratchFolder()),
  }
  const first = await connectTo(app(config))
  const { sessionId } = await first.open()
  first.prompt('LAB:cut').catch(() => {})
  await expect.poll(() => ran).toEqual(['hang'])

  // Another app sees only what is on disk, as the next process would.
  const client = await connectTo(app(config))
  await client.reopen('resume', sessionId)
  await client.prompt('LAB:hi')

  expect(sent().body.messages[1].content[0].text).toMatch(/^Migrating\.\s+\[Started a call of hang.*interrupted/s)
})

test('a prompt that is sent again after a failure is in the context once, however far the model had come', async () => {
  const failure = { error: { status: 401, message: 'who are you' } }
  const answers = [failure, { calls: [call('act')] }, failure, { text: 'Done.' }]
  const { start, sent, ran } = await setUp({ flaky: () => answers.shift()! })
  const client = await start()
  const prompt = [text('LAB:flaky'), { type: 'image', mimeType: 'image/png', data: 'iVBORw0KGgo=' } as const]

  await expect(client.prompt(prompt)).rejects.toThrow('who are you')
  await expect(client.prompt(prompt)).rejects.toThrow('who are you')
  await client.prompt(prompt)

  expect([count(sent().raw, 'LAB:flaky'), count(sent().raw, 'iVBORw0KGgo='), ran]).toEqual([1, 1, ['act']])
})

test('text that the client adds by itself gives no title', async () => {
  const client = await (await setUp()).start()
  await client.prompt([{ ...text('This is an account'), _meta: { weft: { context: true } } }, text('LAB:hi there')])
  expect(client.of('session_info_update')).toMatchObject([{ title: 'LAB:hi there' }])
})

test('a rejection that gives a reason tells the model that reason', async () => {
  const { start, sent } = await setUp({ act: calling(call('act')) })
  const client = await start({ permissions: { default: 'ask' } })
  client.answer = () => 'reject_once'
  client.answerMeta = { reason: 'A rule denies act.' }
  await client.prompt('LAB:act')
  expect(sent().results).toEqual(['"A rule denies act."'])
})

test('no session opens on a Strands whose agents can run without stream()', async () => {
  const { start, agent } = await setUp()
  // A copy of the class, as another version of Strands would be.
  function Other(config: object) {
    return Object.setPrototypeOf(new Agent(config), Other.prototype)
  }
  Object.defineProperties(Other.prototype, Object.getOwnPropertyDescriptors(Agent.prototype))
  Object.assign(Other.prototype, { constructor: Other, invoke: async () => 'unseen' })

  await expect(start({ agentFactory: () => Object.setPrototypeOf(agent(), Other.prototype) })).rejects.toThrow(
    'past the permission gate',
  )
})
