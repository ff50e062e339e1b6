import { type Agent, Graph, Swarm } from '@strands-agents/sdk'
import { expect, test } from 'vitest'
import { connectTo } from '../../support/bridge-client.ts'
import { call, calling, never, setUp } from './setup.ts'

const asking = { permissions: { default: 'ask' } } as const

const delegating = {
  both: calling(call('read_file'), call('act')),
  top: calling(call('middle', { input: 'LAB:middle' })),
  middle: calling(call('bottom', { input: 'LAB:both' })),
  stuck: calling(call('middle', { input: 'LAB:stall' })),
  stall: [{ text: 'Hm', hold: never }],
}

async function startWithSubAgents() {
  const setup = await setUp(delegating)
  const middle = setup.agent({ name: 'middle', tools: [setup.agent({ name: 'bottom' })] })
  return { ...setup, client: await setup.start(asking, { tools: [middle] }) }
}

test("a sub-agent's tools pass the same gate, at any depth, and its words stay out of the answer", async () => {
  const { client, ran } = await startWithSubAgents()
  client.answer = ({ toolCall }) => (toolCall.name === 'act' ? 'reject_once' : 'allow_once')

  await client.prompt('LAB:top')

  expect(ran).toEqual(['read_file'])
  expect(client.calls.map(({ name, status }) => `${name} ${status}`)).toEqual([
    'middle completed',
    'bottom completed',
    'read_file completed',
    'act failed',
  ])
  expect(client.said()).toBe('Done.')
})

test('a cancel reaches a sub-agent, which can be used again', async () => {
  const { client, ran, mock } = await startWithSubAgents()
  const turn = client.prompt('LAB:stuck')
  await expect.poll(() => mock.requests.at(-1)?.script).toBe('stall')
  await client.cancel()
  expect(await turn).toMatchObject({ stopReason: 'cancelled' })

  await client.prompt('LAB:top')

  expect(ran).toEqual(['read_file', 'act'])
})

test('plan mode denies every change, in sub-agents and after "always" too, until the mode is changed back', async () => {
  const { client, ran } = await startWithSubAgents()
  client.answer = () => 'allow_always'
  await client.prompt('LAB:top')

  await client.request('session/set_mode', { modeId: 'plan' })
  await client.prompt('LAB:top')
  expect(ran.slice(2)).toEqual(['read_file'])
  expect(client.calls[3].output).toContain('Plan mode')

  const { configOptions } = await client.request('session/set_config_option', { configId: 'mode', value: 'default' })
  expect(configOptions).toMatchObject([{ category: 'mode', currentValue: 'default' }])
  await client.prompt('LAB:top')
  expect(ran.slice(3)).toEqual(['read_file', 'act'])
})

const routes: Record<string, (agent: Agent, prompt: string) => Promise<unknown>> = {
  'invoke()': (agent, prompt) => agent.invoke(prompt),
  'a Graph': (agent, prompt) => new Graph({ nodes: [agent], edges: [], maxSteps: 2 }).invoke(prompt),
  'a Swarm': (agent, prompt) => new Swarm({ nodes: [agent], maxSteps: 2 }).invoke(prompt),
}

test.each(Object.keys(routes))('an agent that a tool runs with %s passes the gate too', async (route) => {
  const handOver = { calls: [call('strands_structured_output', { message: 'Finished.' })] }
  const { start, agent, toolNamed, ran } = await setUp({
    top: calling(call('delegate')),
    inner: [{ calls: [call('read_file'), call('act')] }, route === 'a Swarm' ? handOver : { text: 'Finished.' }],
  })
  const delegate = toolNamed('delegate', async () => JSON.stringify(await routes[route]!(agent(), 'LAB:inner')))
  const client = await start(asking, { tools: [delegate] })
  client.answer = ({ toolCall }) => (toolCall.name === 'act' ? 'reject_once' : 'allow_once')

  await client.prompt('LAB:top')

  expect(client.asked.map(({ toolCall }) => toolCall.name)).toEqual(['delegate', 'read_file', 'act'])
  expect(ran).toEqual(['delegate', 'read_file'])
  expect(client.calls[0]).toMatchObject({ status: 'completed', output: expect.stringContaining('Finished.') })
  expect(client.said()).toBe('Done.')
})

test('a cancel stops an agent that a tool has invoked, and its waiting call does not run', async () => {
  const { start, agent, toolNamed, ran } = await setUp({ top: calling(call('delegate')), inner: calling(call('act')) })
  let inner: Promise<unknown> = never
  const delegate = toolNamed('delegate', () => (inner = agent().invoke('LAB:inner')).then(String))
  const client = await start({ permissions: { tools: { act: 'ask' } } }, { tools: [delegate] })
  client.answer = () => client.cancel().then(() => never)

  expect(await client.prompt('LAB:top')).toMatchObject({ stopReason: 'cancelled' })

  expect(await inner).toMatchObject({ stopReason: 'cancelled' })
  expect(ran).toEqual(['delegate'])
})

test('sub-agents that run at once each ask in their own session, and an agent outside any turn is left alone', async () => {
  const { app, agent, toolNamed, ran } = await setUp({ top: calling(call('delegate')), inner: calling(call('act')) })
  const delegate = toolNamed('delegate', async () => String(await agent().invoke('LAB:inner')))
  const shared = app({ agentFactory: () => agent({ tools: [delegate] }), permissions: { tools: { act: 'ask' } } })
  const clients = [await connectTo(shared), await connectTo(shared)]
  for (const client of clients) {
    await client.open()
    client.answer = () => 'reject_once'
  }

  await Promise.all([...clients.map((client) => client.prompt('LAB:top')), agent().invoke('LAB:inner')])

  for (const { asked, sessionId } of clients) expect(asked).toMatchObject([{ sessionId }])
  expect(ran.filter((name) => name === 'act')).toHaveLength(1)
})

test('an agent that outlives its turn is refused what would need a question', async () => {
  const { promise: hold, resolve: release } = Promise.withResolvers<void>()
  const { start, agent, toolNamed, ran } = await setUp({
    top: calling(call('delegate')),
    inner: [{ calls: [call('act')], hold }, { text: 'Finished.' }],
  })
  let inner: Promise<unknown> = never
  const delegate = toolNamed('delegate', () => ((inner = agent().invoke('LAB:inner')), 'Started.'))
  const client = await start({ permissions: { tools: { act: 'ask' } } }, { tools: [delegate] })
  await client.prompt('LAB:top')

  release()
  await inner

  expect([ran, client.asked]).toEqual([['delegate'], []])
})
