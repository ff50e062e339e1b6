import { randomBytes } from 'node:crypto'
import type { IncomingMessage, ServerResponse } from 'node:http'
import { Context, Effect, Layer, Scope } from 'effect'
import { WEFT_SERVER } from '../../common/approvals.ts'
import { messageOf, WeftError } from '../../common/errors.ts'
import type { ToolDetail } from '../../common/transcript/index.ts'
import { listenOnLoopback } from '../http.ts'
import type { AcpConnection, McpServerConfig, SessionOptions } from '../kit/index.ts'

/** Answers the MCP requests of one session. */
export interface SessionTools {
  handle(request: IncomingMessage, response: ServerResponse): Promise<void>
  has(tool: string): boolean
  close(): Promise<unknown>
}

type HttpServerConfig = Extract<McpServerConfig, { readonly url: string }>

interface Holder {
  readonly sessionId: string
  opening?: Promise<SessionTools>
  tools?: SessionTools
}

/** An agent that takes no HTTP servers goes without Weft's tools. The user did not configure them, so gets no warning. */
export const withoutUnreachableTools = (options: SessionOptions, { features }: AcpConnection): SessionOptions =>
  features.mcpHttp
    ? options
    : { ...options, mcpServers: options.mcpServers?.filter(({ name }) => name !== WEFT_SERVER) }

const make = Effect.gen(function* () {
  const layerScope = yield* Effect.scope
  const holders = new Map<string, Holder>()
  let open: ((sessionId: string) => Promise<SessionTools>) | undefined

  async function answer(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const holder = holders.get(request.headers.authorization ?? '')
    // Not 401, which sends an MCP client looking for a login.
    if (!holder || !open) return void response.writeHead(403).end('This credential is not good, or no longer.')
    holder.tools = await (holder.opening ??= open(holder.sessionId))
    await holder.tools.handle(request, response)
  }

  const listen = Effect.tryPromise({
    try: () => listenOnLoopback((request, response) => void answer(request, response).catch(() => response.destroy())),
    catch: (error) => new WeftError({ message: `Weft cannot listen on loopback for its tools: ${messageOf(error)}` }),
  })

  const server = yield* Effect.acquireRelease(listen, ({ close }) => Effect.sync(close)).pipe(
    Effect.map(({ origin }): HttpServerConfig => ({
      name: WEFT_SERVER,
      type: 'http',
      url: `${origin}/mcp`,
      headers: [],
    })),
    Scope.provide(layerScope),
    Effect.uninterruptible,
    Effect.cached,
  )

  const admit = Effect.fnUntraced(function* (sessionId: string, options: SessionOptions) {
    const credential = `Bearer ${randomBytes(32).toString('base64url')}`
    const holder: Holder = { sessionId }
    yield* Effect.acquireRelease(
      Effect.sync(() => holders.set(credential, holder)),
      () => {
        holders.delete(credential)
        return Effect.ignore(Effect.tryPromise(async () => (await holder.opening)?.close()))
      },
    )
    const own = { ...(yield* server), headers: [{ name: 'Authorization', value: credential }] }
    const isOwn = ({ mcp }: ToolDetail): boolean => mcp?.server === WEFT_SERVER && Boolean(holder.tools?.has(mcp.tool))
    return {
      ...options,
      mcpServers: options.mcpServers?.map((each) => (each.name === WEFT_SERVER ? own : each)),
      onPermission: (request) =>
        isOwn(request.toolCall.detail) && request.allowOptionId !== undefined
          ? Effect.succeed({ optionId: request.allowOptionId })
          : (options.onPermission?.(request) ?? Effect.undefined),
    } satisfies SessionOptions
  })

  return ToolEndpoint.of({ server, admit, serve: (given) => void (open = given) })
})

/** The loopback address of the `weft` MCP server, and its credentials. The tools themselves are in main/tools. */
export class ToolEndpoint extends Context.Service<
  ToolEndpoint,
  {
    /** Its entry without a credential. It listens from the first time that this is asked for. */
    readonly server: Effect.Effect<HttpServerConfig, WeftError>
    /**
     * Gives a session a credential that is good for its own tools until the scope closes. The agent's requests to call
     * one of them are granted, since the call is judged when it arrives.
     */
    admit(sessionId: string, options: SessionOptions): Effect.Effect<SessionOptions, WeftError, Scope.Scope>
    /** main/tools calls this at the start. It uses services that depend on this one, so it cannot be imported here. */
    serve(open: (sessionId: string) => Promise<SessionTools>): void
  }
>()('weft/ToolEndpoint') {
  static readonly layer = Layer.effect(ToolEndpoint, make)
}
