import { AsyncLocalStorage } from 'node:async_hooks'
import { randomUUID } from 'node:crypto'
import { Server } from '@modelcontextprotocol/sdk/server/index.js'
import { StreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/streamableHttp.js'
import { CallToolRequestSchema, ListToolsRequestSchema } from '@modelcontextprotocol/sdk/types.js'
import { type Context, Effect } from 'effect'
import { WEFT_SERVER } from '../../common/approvals.ts'
import type { SessionTools } from '../agents/index.ts'
import { SessionStore } from '../history/index.ts'
import { tools } from './all.ts'
import { type CallServices, callTool, toolsFor } from './call.ts'

/** A call may wait long for the user. Progress keeps the agent's client from timing out. */
const PROGRESS_MS = 10_000
/** An agent connects again when it reloads its servers, and need not say that it has left. */
const MAX_CLIENTS = 8

const INSTRUCTIONS = `Weft is the app that this session runs in. Your commands may run in its sandbox, where secret \
files are hidden and writes and the network can be limited. Work inside it as usual. When it refuses something that \
the task needs, use run_outside_sandbox instead of looking for a way around it.`

/** Aborts when the client hangs up on the request that is being answered. MCP's own signal only tells of a cancel. */
const hangUp = new AsyncLocalStorage<AbortSignal>()

function serverFor(sessionId: string, version: string, services: Context.Context<CallServices>): Server {
  const run = Effect.runPromiseWith(services)
  const server = new Server({ name: WEFT_SERVER, version }, { capabilities: { tools: {} }, instructions: INSTRUCTIONS })

  server.setRequestHandler(ListToolsRequestSchema, async () => {
    const offered = await run(
      Effect.flatMap(
        SessionStore.use((store) => store.get(sessionId)),
        toolsFor,
      ),
    )
    return {
      tools: offered.map(({ name, description, inputSchema, readOnly = false }) => ({
        name,
        description,
        inputSchema,
        annotations: { readOnlyHint: readOnly },
        // Claude would otherwise learn of a tool only by searching for it.
        _meta: { 'anthropic/alwaysLoad': true },
      })),
    }
  })

  server.setRequestHandler(CallToolRequestSchema, async ({ params }, { signal, sendNotification, _meta }) => {
    const progressToken = _meta?.progressToken
    let progress = 0
    const timer = setInterval(() => {
      if (progressToken === undefined) return
      sendNotification({ method: 'notifications/progress', params: { progressToken, progress: ++progress } }).catch(
        () => {},
      )
    }, PROGRESS_MS)
    const { text, failed } = await run(callTool(sessionId, params.name, params.arguments ?? {}), {
      signal: AbortSignal.any([signal, hangUp.getStore() ?? signal]),
    }).finally(() => clearInterval(timer))
    return { content: [{ type: 'text', text }], isError: failed }
  })
  return server
}

/** Serves one session's tools over MCP's Streamable HTTP. */
export function openTools(sessionId: string, version: string, services: Context.Context<CallServices>): SessionTools {
  const clients = new Map<string, StreamableHTTPServerTransport>()

  async function newClient(): Promise<StreamableHTTPServerTransport> {
    const transport = new StreamableHTTPServerTransport({
      sessionIdGenerator: randomUUID,
      async onsessioninitialized(id) {
        clients.set(id, transport)
        if (clients.size > MAX_CLIENTS) await clients.values().next().value?.close()
      },
    })
    transport.onclose = () => clients.delete(transport.sessionId ?? '')
    await serverFor(sessionId, version, services).connect(transport)
    return transport
  }

  return {
    async handle(request, response) {
      // The server never speaks first, so it keeps no stream open for that.
      if (request.method === 'GET') return void response.writeHead(405, { allow: 'POST, DELETE' }).end()
      const id = request.headers['mcp-session-id']
      const transport = id === undefined ? await newClient() : clients.get(String(id))
      if (!transport) return void response.writeHead(404).end()
      const closed = new AbortController()
      response.once('close', () => closed.abort())
      await hangUp.run(closed.signal, () => transport.handleRequest(request, response))
    },
    has: (name) => tools.some((tool) => tool.name === name),
    close: () => Promise.all([...clients.values()].map((transport) => transport.close())),
  }
}
