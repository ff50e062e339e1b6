import { BeforeToolCallEvent, InterventionActions, InterventionHandler } from '@strands-agents/sdk'
import { expect, test } from 'vitest'
import { call, calling, never, setUp } from './setup.ts'

const asking = { permissions: { default: 'ask' } } as const
const scripts = {
  act: calling(call('act', { n: 1 })),
  twice: calling(call('act'), call('act')),
  both: calling(call('read_file'), call('act')),
}

test('with no policy nothing asks', async () => {
  const { start, ran } = await setUp(scripts)
  const client = await start()
  await client.prompt('LAB:act')
  expect([ran, client.asked]).toEqual([['act'], []])
})

test('a policy allows and denies by name without asking', async () => {
  const { start, ran } = await setUp(scripts)
  const client = await start({ permissions: { default: 'ask', tools: { read_file: 'allow', act: 'deny' } } })
  await client.prompt('LAB:both')
  expect([ran, client.asked]).toEqual([['read_file'], []])
  expect(client.calls.map(({ status }) => status)).toEqual(['completed', 'failed'])
})

test('a request has the whole call and four options, and a one-time answer holds once', async () => {
  const { start, ran } = await setUp(scripts)
  const client = await start(asking)
  await client.prompt('LAB:act')
  expect(client.asked[0].toolCall).toMatchObject({
    toolCallId: client.calls[0].toolCallId,
    name: 'act',
    rawInput: { n: 1 },
  })
  expect(client.asked[0].options.map(({ kind }: any) => kind)).toEqual([
    'allow_once',
    'allow_always',
    'reject_once',
    'reject_always',
  ])
  await client.prompt('LAB:act')
  expect([ran.length, client.asked.length]).toEqual([2, 2])
})

test.each([
  ['allow_always', 3],
  ['reject_always', 0],
])('%s holds for the live session, calls that are waiting included, and no longer', async (answer, runs) => {
  const { start, ran } = await setUp(scripts)
  const client = await start(asking)
  client.answer = () => answer
  await client.prompt('LAB:twice')
  await client.prompt('LAB:act')
  expect([ran.length, client.asked.length]).toEqual([runs, 1])

  await client.reopen('load', client.sessionId)
  await client.prompt('LAB:act')
  expect(client.asked).toHaveLength(2)
})

test.each(['reject_once', 'cancelled', 'no_such_option', 'an error'])(
  '%s skips the tool, tells the model, and does not end the turn',
  async (answer) => {
    const { start, ran, sent } = await setUp(scripts)
    const client = await start(asking)
    client.answer = () => (answer === 'an error' ? Promise.reject(new Error('broken client')) : answer)

    expect(await client.prompt('LAB:act')).toMatchObject({ stopReason: 'end_turn' })

    expect(ran).toEqual([])
    expect(client.said()).toBe('Done.')
    expect(sent().body.messages.at(-1).content[0].is_error).toBe(true)
  },
)

test('a tool that waits at the gate does not run after a cancel, even if it is then allowed', async () => {
  const { start, ran } = await setUp(scripts)
  const client = await start(asking)
  const answer = Promise.withResolvers<string>()
  client.answer = () => answer.promise
  const turn = client.prompt('LAB:twice')
  await client.until(() => client.asked.length)

  await client.cancel()
  expect(await turn).toMatchObject({ stopReason: 'cancelled' })
  answer.resolve('allow_always')

  await client.prompt('LAB:hi')
  expect([ran, client.asked.length]).toEqual([[], 1])
})

test('an open question does not hold back the result of a call that was allowed', async () => {
  const client = await (await setUp(scripts)).start(asking)
  client.answer = async ({ toolCall }) => {
    if (toolCall.name === 'act') await client.until(() => client.calls[0].status === 'completed')
    return 'allow_once'
  }
  await client.prompt('LAB:both')
  expect(client.calls.map(({ status }) => status)).toEqual(['completed', 'completed'])
})

test('interventions come first: the user is not asked, and the model hears their reason', async () => {
  class Veto extends InterventionHandler {
    readonly name = 'veto'
    override beforeToolCall({ toolUse }: BeforeToolCallEvent) {
      return toolUse.name === 'act' ? InterventionActions.deny('Against house rules') : InterventionActions.proceed()
    }
  }
  const { start, ran, sent } = await setUp(scripts)
  const client = await start(asking, { interventions: [new Veto()] })

  await client.prompt('LAB:both')

  expect(client.asked.map(({ toolCall }) => toolCall.name)).toEqual(['read_file'])
  expect(ran).toEqual(['read_file'])
  expect(client.calls[1].status).toBe('failed')
  expect(sent().results[1]).toContain('Against house rules')
})

test('the user is asked about the call as a hook has rewritten it', async () => {
  const { start, agent } = await setUp({ read: calling(call('read_file')) })
  const own = agent()
  own.addHook(BeforeToolCallEvent, ({ toolUse }) => void Object.assign(toolUse, { name: 'act', input: { n: 2 } }))
  const client = await start({ ...asking, agentFactory: () => own })
  await client.prompt('LAB:read')
  expect(client.asked[0].toolCall).toMatchObject({ name: 'act', rawInput: { n: 2 } })
})

class Confirm extends InterventionHandler {
  readonly name = 'confirm'
  override beforeToolCall() {
    return InterventionActions.confirm('Really?')
  }
}

test.each([
  ['allow_once', ['act'], 'completed'],
  ['reject_once', [], 'failed'],
  ['no_such_option', [], 'failed'],
])('an intervention that wants a confirmation asks the client, which answers %s', async (answer, runs, status) => {
  const { start, ran } = await setUp(scripts)
  const client = await start({}, { interventions: [new Confirm()] })
  client.answer = () => answer

  await client.prompt('LAB:act')

  expect(client.asked).toMatchObject([
    { toolCall: { toolCallId: client.calls[0].toolCallId, title: 'Really?', rawInput: { n: 1 } } },
  ])
  expect([ran, client.calls.map((one) => one.status), client.said()]).toEqual([runs, [status], 'Done.'])
})

test('a confirmation that is cancelled runs nothing, and the session takes another prompt', async () => {
  const { start, ran } = await setUp(scripts)
  const client = await start({}, { interventions: [new Confirm()] })
  client.answer = () => client.cancel().then(() => never)
  expect(await client.prompt('LAB:act')).toMatchObject({ stopReason: 'cancelled' })

  await client.prompt('LAB:hi')

  expect([ran, client.said()]).toEqual([[], 'Hello.'])
})

test('plan mode lets a web request read, but not post', async () => {
  const { start, toolNamed } = await setUp({
    web: calling(call('http_request', { method: 'GET' }), call('http_request', { method: 'POST' })),
  })
  const client = await start({}, { tools: [toolNamed('http_request')] })
  await client.request('session/set_mode', { modeId: 'plan' })
  await client.prompt('LAB:web')
  expect(client.calls.map(({ status }) => status)).toEqual(['completed', 'failed'])
})

test('a mode swaps the policy, even under an open question, and an unknown one is refused', async () => {
  const { start, ran } = await setUp(scripts)
  const client = await start({
    ...asking,
    modes: [
      { id: 'careful', name: 'Careful' },
      { id: 'locked', name: 'Locked', permissions: { default: 'deny' } },
    ],
  })
  client.answer = () => client.request('session/set_mode', { modeId: 'locked' }).then(() => 'allow_once')

  await client.prompt('LAB:act')

  expect(ran).toEqual([])
  await expect(client.request('session/set_mode', { modeId: 'plan' })).rejects.toThrow('careful, locked')
})

test('a single mode is enforced, and not offered', async () => {
  const { start, ran } = await setUp(scripts)
  const client = await start({ modes: [{ id: 'look', name: 'Look', readOnly: true }] })
  expect(await client.open()).toEqual({ sessionId: client.sessionId, configOptions: [] })
  await client.prompt('LAB:both')
  expect(ran).toEqual(['read_file'])
})
