import { randomUUID } from 'node:crypto'
import { once } from 'node:events'
import { createServer, type RequestListener } from 'node:http'
import type { AddressInfo } from 'node:net'
import { Server } from '@modelcontextprotocol/sdk/server/index.js'
import { StreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/streamableHttp.js'
import { CallToolRequestSchema, ListToolsRequestSchema } from '@modelcontextprotocol/sdk/types.js'
import { expect, onTestFinished, test, vi } from 'vitest'
import { connectTo } from '../../support/bridge-client.ts'
import { call, calling, never, setUp } from './setup.ts'

type Tools = Record<string, (report: (message: string) => Promise<void>) => any>

/** An MCP server over HTTP whose sessions a test can take away, and a client with a session that uses it. */
async function connect(tools: Tools, before: (...args: Parameters<RequestListener>) => unknown = () => {}) {
  const sessions = new Map<string, StreamableHTTPServerTransport>()
  async function newSession() {
    const mcp = new Server({ name: 'catalog', version: '1' }, { capabilities: { tools: {} } })
    const inputSchema = { type: 'object' as const, anyOf: [{ properties: { id: { type: 'string' } } }] }
    mcp.setRequestHandler(ListToolsRequestSchema, () => ({
      tools: Object.keys(tools).map((name) => ({ name, inputSchema })),
    }))
    mcp.setRequestHandler(CallToolRequestSchema, ({ params }, { sendNotification, _meta }) =>
      tools[params.name]!((message) =>
        sendNotification({
          method: 'notifications/progress',
          params: { progressToken: _meta!.progressToken!, progress: 1, message },
        }),
      ),
    )
    const transport: StreamableHTTPServerTransport = new StreamableHTTPServerTransport({
      sessionIdGenerator: randomUUID,
      onsessioninitialized: (id) => void sessions.set(id, transport),
    })
    await mcp.connect(transport)
    return transport
  }
  const handle = async (...[request, response]: Parameters<RequestListener>) => {
    await before(request, response)
    if (response.writableEnded) return
    const id = request.headers['mcp-session-id']
    const transport = id ? sessions.get(String(id)) : await newSession()
    await (transport ? transport.handleRequest(request, response) : response.writeHead(404).end())
  }
  const server = createServer((...args) => void handle(...args))
  await once(server.listen(0, '127.0.0.1'), 'listening')
  onTestFinished(() => server.close().closeAllConnections())

  const setup = await setUp({ work: calling(call('work')) })
  const client = await connectTo(setup.app({ permissions: { default: 'ask' } }))
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`
  await client.open('/', [{ type: 'http', name: 'catalog', url, headers: [] }])
  return { ...setup, client, sessions, server }
}

const said = (text: string) => ({ content: [{ type: 'text', text }] })

test('a call that takes many minutes finishes, and its progress shows', async () => {
  const { promise: finished, resolve: finish } = Promise.withResolvers<void>()
  const { client } = await connect({
    work: (report) => report('Indexing').then(() => finished.then(() => said('Ready'))),
  })
  await client.prompt('LAB:hi')
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'], shouldAdvanceTime: true })
  onTestFinished(() => void vi.useRealTimers())
  const turn = client.prompt('LAB:work')
  await client.until(() => client.calls[0]?.output === 'Indexing\n')

  vi.advanceTimersByTime(200_000)
  finish()
  await turn

  expect(client.calls).toMatchObject([{ status: 'completed', output: 'Ready' }])
})

test('a server that has forgotten its session is connected again, and each call runs once', async () => {
  let runs = 0
  const { client, sessions, mock } = await connect({ work: () => said(`Run ${++runs}`) })
  await client.prompt('LAB:work')
  sessions.clear()

  mock.scripts.twice = calling(call('work'), call('work'))
  await client.prompt('LAB:twice')

  expect(client.calls.map(({ output }): string => output).sort()).toEqual(['Run 2', 'Run 3'])
})

test('a call whose server goes away fails, and is not sent again, and the next one works', async () => {
  let runs = 0
  const setup = await connect({ work: (report) => (++runs > 1 ? said('Back') : report('Working').then(() => never)) })
  const { client, sessions, server } = setup
  const turn = client.prompt('LAB:work')
  await client.until(() => client.calls[0]?.output)

  sessions.clear()
  server.closeAllConnections()
  await turn

  expect([client.calls[0].status, runs]).toEqual(['failed', 1])
  await client.prompt('LAB:work')
  expect(client.calls[0].output).toBe('Back')
})

test('the model gets every tool under a name that it can take, and the client the name that rules match', async () => {
  const names = [
    'item.delete',
    'item_delete',
    'item/delete',
    `${'long'.repeat(16)}1`,
    `${'long'.repeat(16)}2`,
    '3d',
    'удалить',
    'найтиии',
  ]
  const { client, mock, sent } = await connect(Object.fromEntries(names.map((name) => [name, () => said(name)])))
  mock.scripts.all = ({ step, tools }) =>
    step ? { text: 'Done.' } : { calls: tools.slice(2).map((name) => call(name)) }

  await client.prompt('LAB:all')

  expect(sent().results).toEqual(names.map((name) => JSON.stringify(name)))
  for (const name of sent().tools) expect(name).toMatch(/^[a-z_][\w-]{0,63}$/i)
  expect(sent().body.tools[2].input_schema).toEqual({ type: 'object', properties: { id: { type: 'string' } } })
  expect(client.asked.map(({ toolCall }) => toolCall)).toMatchObject(
    names.map((name) => ({ name, _meta: { mcp: { server: 'catalog', tool: name } } })),
  )
})

test.each([
  [{ content: [] }, '{"count":3}'],
  [said('Found some.'), 'Found some.{"count":3}'],
  [said('{ "count": 3 }'), '{ "count": 3 }'],
])('the model gets a structured result once, beside %j', async (result, output) => {
  const { client } = await connect({ work: () => ({ ...result, structuredContent: { count: 3 } }) })
  await client.prompt('LAB:work')
  expect(client.calls[0].output).toBe(output)
})

test('a slow server does not hold up the first prompt, and its tools come when it is ready', async () => {
  const { promise: ready, resolve: becomeReady } = Promise.withResolvers<void>()
  const { client, mock, sent } = await connect({ work: () => said('Ready') }, () => ready)

  await client.prompt('LAB:hi')
  expect(client.said()).toMatch(/still starting.*Hello\./s)

  mock.scripts.work = ({ step }) => (step ? { text: 'Done.' } : (becomeReady(), { calls: [call('work')] }))
  await client.prompt('LAB:work')
  expect(sent()).toMatchObject({ results: ['"Ready"'], tools: expect.arrayContaining(['work']) })
})

test('a server that wants a login says so once, and is tried again at the next prompt', async () => {
  let isLocked = true
  const { client, sent } = await connect(
    { work: () => said('') },
    (_, response) => isLocked && response.writeHead(401).end(),
  )

  await client.prompt('LAB:hi')
  expect(client.said()).toContain('needs a login')

  isLocked = false
  await expect.poll(() => client.prompt('LAB:hi').then(() => sent().tools)).toContain('work')
  expect(client.said()).toBe('Hello.')
})
