import { hash } from 'node:crypto'
import { once } from 'node:events'
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http'
import type { AddressInfo } from 'node:net'
import { text } from 'node:stream/consumers'
import { StreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/streamableHttp.js'
import { createServer as createMcpServer } from '../fixtures/bridge/mcp-server.ts'

/** An MCP server that is its own OAuth authority, with registration, PKCE and refresh tokens that are good once. */
export async function startOAuthServer() {
  const state = { consents: true, issued: 0, access: '', refresh: '', challenge: '', ran: [] as string[] }

  async function answer(request: IncomingMessage, response: ServerResponse) {
    const { pathname, searchParams: query } = new URL(request.url!, origin)
    const json = (value: object, status = 200) =>
      response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(value))
    if (pathname === '/about') return json({ resource: `${origin}/mcp`, authorization_servers: [origin] })
    if (pathname === '/.well-known/oauth-authorization-server') {
      const endpoints = ['authorization', 'token', 'registration'].map((name) => [
        `${name}_endpoint`,
        `${origin}/${name}`,
      ])
      return json({ issuer: origin, response_types_supported: ['code'], ...Object.fromEntries(endpoints) })
    }
    if (pathname === '/registration') return json({ ...JSON.parse(await text(request)), client_id: 'client' }, 201)
    if (pathname === '/authorization') {
      state.challenge = query.get('code_challenge')!
      const outcome = state.consents ? 'code=granted' : 'error=access_denied'
      return response
        .writeHead(302, { location: `${query.get('redirect_uri')}?${outcome}&state=${query.get('state')}` })
        .end()
    }
    if (pathname === '/token') {
      const form = new URLSearchParams(await text(request))
      const isGood = form.has('code')
        ? hash('sha256', form.get('code_verifier')!, 'base64url') === state.challenge
        : form.get('refresh_token') === state.refresh
      if (!isGood) return json({ error: 'invalid_grant' }, 400)
      Object.assign(state, { access: `access-token-0123456789-${++state.issued}`, refresh: `refresh-${state.issued}` })
      return json({ token_type: 'Bearer', access_token: state.access, refresh_token: state.refresh })
    }
    if (request.headers.authorization !== `Bearer ${state.access}`)
      return response.writeHead(401, { 'www-authenticate': `Bearer resource_metadata="${origin}/about"` }).end()
    const transport = new StreamableHTTPServerTransport({ sessionIdGenerator: undefined })
    await createMcpServer(state.ran).connect(transport)
    await transport.handleRequest(request, response)
  }

  const server = createServer((request, response) => void answer(request, response))
  await once(server.listen(0, '127.0.0.1'), 'listening')
  const origin = `http://127.0.0.1:${(server.address() as AddressInfo).port}`
  return { url: `${origin}/mcp`, state, [Symbol.dispose]: () => server.close().closeAllConnections() }
}
