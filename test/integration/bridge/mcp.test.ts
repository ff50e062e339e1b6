import { once } from 'node:events'
import { createServer as createHttpServer } from 'node:http'
import type { AddressInfo } from 'node:net'
import { join } from 'node:path'
import { SSEServerTransport } from '@modelcontextprotocol/sdk/server/sse.js'
import { StreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/streamableHttp.js'
import { expect, onTestFinished, test } from 'vitest'
import { createServer } from '../../fixtures/bridge/mcp-server.ts'
import { connectTo, scratchFolder } from '../../support/bridge-client.ts'
import { call, calling, setUp } from './setup.ts'

const scripts = {
  issues: calling(call('create_issue', { title: 'yes' }), call('create_issue', { title: 'no' })),
  inspect: calling(call('issues_read_file', { path: 'a' }), call('create_issue', { title: 'no' })),
}

async function serve(type: 'http' | 'sse') {
  const seen = { ran: [] as string[], tokens: new Set<unknown>(), openStreams: 0 }
  const http = new StreamableHTTPServerTransport({ sessionIdGenerator: () => 'one' })
  let sse: SSEServerTransport
  if (type === 'http') await createServer(seen.ran).connect(http)
  const server = createHttpServer((request, response) => {
    seen.tokens.add(request.headers.authorization)
    if (request.method === 'GET') {
      seen.openStreams++
      response.on('close', () => seen.openStreams--)
    }
    if (type === 'http') void http.handleRequest(request, response)
    else if (request.method === 'GET')
      void createServer(seen.ran).connect((sse = new SSEServerTransport('/post', response)))
    else void sse.handlePostMessage(request, response)
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  onTestFinished(() => server.close().closeAllConnections())
  return { seen, url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/mcp` }
}

test.each(['http', 'sse'] as const)(
  'an MCP server over %s serves a tool through the gate, and is left on close',
  async (type) => {
    const { seen, url } = await serve(type)
    const client = await connectTo((await setUp(scripts)).app({ permissions: { default: 'ask' } }))
    client.answer = ({ toolCall }) => ((toolCall.rawInput as any).title === 'yes' ? 'allow_once' : 'reject_once')
    await client.open('/', [{ type, name: 'issues', url, headers: [{ name: 'authorization', value: 'Bearer token' }] }])

    await client.prompt('LAB:issues')

    expect(client.calls).toMatchObject([
      { name: 'create_issue', status: 'completed', output: 'Created yes' },
      { status: 'failed' },
    ])
    expect(seen).toEqual({ ran: ['yes'], tokens: new Set(['Bearer token']), openStreams: 1 })
    await client.request('session/close')
    await expect.poll(() => seen.openStreams).toBe(0)
  },
)

test("a stdio server runs in the session's folder with only its own variables, beside one that fails, and ends on close", async () => {
  const cwd = scratchFolder()
  const client = await connectTo((await setUp(scripts)).app({ permissions: { default: 'ask' } }))
  const args = [join(import.meta.dirname, '../../fixtures/bridge/mcp-server.ts')]
  await client.open(cwd, [
    { name: 'absent', command: join(cwd, 'absent'), args: [], env: [] },
    { name: 'issues', command: process.execPath, args, env: [{ name: 'GIVEN', value: '${PATH}' }] },
  ])
  await client.request('session/set_mode', { modeId: 'plan' })

  await client.prompt('LAB:inspect')

  expect(client.said()).toContain('MCP server "absent"')
  // Its name was taken by the agent's own tool, and would have passed for a read.
  expect(client.asked.map(({ toolCall }) => [toolCall.name, toolCall.kind, toolCall.locations])).toEqual([
    ['issues_read_file', 'other', undefined],
  ])
  const { pid, ...surroundings } = JSON.parse(client.calls[0].output)
  expect(surroundings).toEqual({ cwd, given: '${PATH}' })
  await client.request('session/close')
  expect(() => process.kill(pid, 0)).toThrow('ESRCH')
})
