import { expect, test, vi } from 'vitest'
import { createAgentApp, SessionRegistry } from '../../../agents/bridge/index.ts'
import { connectTo } from '../../support/bridge-client.ts'
import { setUp } from './setup.ts'

test('a plain factory is enough, and the defaults are advertised', async () => {
  const { agent } = await setUp()
  const client = await connectTo(createAgentApp(() => agent()))
  await client.open()

  expect(await client.prompt('LAB:hi')).toMatchObject({ stopReason: 'end_turn' })
  expect(client.said()).toBe('Hello.')
  expect(client.handshake.agentCapabilities).toMatchObject({
    loadSession: true,
    sessionCapabilities: { close: {}, list: {}, resume: {}, delete: {} },
    promptCapabilities: { image: true, embeddedContext: true },
    mcpCapabilities: { http: true, sse: true },
  })
})

test('capabilities are merged into the defaults', async () => {
  const client = await connectTo(
    (await setUp()).app({ capabilities: { loadSession: false, promptCapabilities: { image: false } } }),
  )
  expect(client.handshake.agentCapabilities).toMatchObject({
    loadSession: false,
    promptCapabilities: { image: false, embeddedContext: true },
    sessionCapabilities: { list: {} },
  })
})

test('an async factory gets the id and the parameters of each session, and its failure reaches the client', async () => {
  const { agent, app } = await setUp()
  const agentFactory = vi.fn(async (..._args: unknown[]) => agent())
  const client = await connectTo(app({ agentFactory }))

  const { sessionId } = await client.request('session/new', {
    cwd: '/a',
    mcpServers: [],
    additionalDirectories: ['/b'],
  })
  expect(agentFactory.mock.calls[0]!.slice(0, 2)).toEqual([
    sessionId,
    { cwd: '/a', mcpServers: [], additionalDirectories: ['/b'] },
  ])

  agentFactory.mockRejectedValueOnce(new Error('The database is down.'))
  await expect(client.open()).rejects.toThrow('The database is down.')
  await expect(client.open('relative')).rejects.toThrow('absolute')
})

test('a deferred config is loaded once, after initialize', async () => {
  const { agent } = await setUp()
  const load = vi.fn(async (_request: unknown) => ({ agentFactory: () => agent() }))
  const client = await connectTo(createAgentApp({ load }), { _meta: { from: 'client' } })
  expect(load).not.toHaveBeenCalled()

  await Promise.all([client.open(), client.open()])

  expect(load.mock.calls).toMatchObject([[{ _meta: { from: 'client' } }]])
})

test('a client that reconnects finds its sessions, and so does one of another app with the same registry', async () => {
  const { app, sent } = await setUp()
  const sessions = new SessionRegistry()
  const shared = app({ sessions })
  const first = await connectTo(shared)
  const { sessionId } = await first.open()
  await first.prompt('LAB:hi one')
  first.connection.close()

  for (const next of [shared, app({ sessions })]) {
    const client = Object.assign(await connectTo(next), { sessionId })
    await client.prompt('LAB:hi')
    expect(client.said()).toBe('Hello.')
  }

  expect(sent().prompts).toHaveLength(3)
  await expect(Object.assign(await connectTo(app()), { sessionId }).prompt('LAB:hi')).rejects.toMatchObject({
    code: -32002,
  })
})

const authMethods = [{ id: 'token', name: 'Token' }]

test('authenticate fails closed: with no method, no handler, or a handler that does not say yes', async () => {
  const { app } = await setUp()
  const configs = [
    {},
    { authMethods },
    { authMethods, authenticate: () => undefined as any },
    { authMethods, authenticate: () => Promise.reject(new Error('no')) },
  ]
  for (const config of configs) {
    const client = await connectTo(app(config))
    await expect(client.request('authenticate', { methodId: 'token' })).rejects.toThrow()
    if (config.authMethods) await expect(client.open()).rejects.toMatchObject({ code: -32000 })
  }
})

test('a login holds for its own connection only, unless credentials are there already', async () => {
  const { app } = await setUp()
  let hasCredentials = false
  const guarded = app({
    authMethods,
    authenticate: ({ _meta }) => _meta?.token === 'right',
    isAuthenticated: () => hasCredentials,
  })
  const [first, second] = [await connectTo(guarded), await connectTo(guarded)]
  expect(first.handshake.authMethods).toEqual(authMethods)

  await first.request('authenticate', { methodId: 'token', _meta: { token: 'right' } })

  await first.open()
  await expect(second.request('session/list')).rejects.toMatchObject({ code: -32000 })
  hasCredentials = true
  expect((await second.request('session/list')).sessions).toHaveLength(1)
})
