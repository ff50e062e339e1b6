import * as acp from '@agentclientprotocol/sdk'
import type { HandshakeConfig } from './config.ts'

interface Connection {
  readonly request: acp.InitializeRequest
  authenticated: boolean
}

/** The SDK makes a new context for each request. What it wraps is the same for a whole connection. */
const identify = (client: acp.AgentContext): object =>
  (Reflect.get(client, 'connectionContext') as object | undefined) ?? client

/** `initialize` and `authenticate`, and what they settle for each connection. */
export class Handshake {
  readonly #config: HandshakeConfig
  readonly #canDelete: boolean
  readonly #connections = new WeakMap<object, Connection>()

  constructor(config: HandshakeConfig, canDelete: boolean) {
    this.#config = config
    this.#canDelete = canDelete
  }

  initialize(client: acp.AgentContext, request: acp.InitializeRequest): acp.InitializeResponse {
    const { capabilities = {}, authMethods = [], agentInfo } = this.#config
    this.#connections.set(identify(client), { request, authenticated: authMethods.length === 0 })
    const sessions = { close: {}, list: {}, resume: {}, title: {}, ...(this.#canDelete && { delete: {} }) }
    return {
      protocolVersion: acp.PROTOCOL_VERSION,
      agentInfo,
      authMethods,
      _meta: { steering: { supported: true } },
      agentCapabilities: {
        loadSession: true,
        ...capabilities,
        sessionCapabilities: { ...sessions, ...capabilities.sessionCapabilities },
        promptCapabilities: { image: true, embeddedContext: true, ...capabilities.promptCapabilities },
        mcpCapabilities: { http: true, sse: true, ...capabilities.mcpCapabilities },
      },
    }
  }

  async authenticate(client: acp.AgentContext, request: acp.AuthenticateRequest): Promise<void> {
    const { authMethods = [], authenticate } = this.#config
    if (!authMethods.some(({ id }) => id === request.methodId)) {
      throw acp.RequestError.invalidParams(undefined, `"${request.methodId}" is not a way to log in to this agent`)
    }
    if ((await authenticate?.(request)) !== true)
      throw acp.RequestError.authRequired(undefined, 'the login was refused')
    this.#connection(client).authenticated = true
  }

  /** What the client said in `initialize`. Throws unless it may use sessions. */
  async admit(client: acp.AgentContext): Promise<acp.InitializeRequest> {
    const { request, authenticated } = this.#connection(client)
    if (!authenticated && (await this.#config.isAuthenticated?.()) !== true) throw acp.RequestError.authRequired()
    return request
  }

  #connection(client: acp.AgentContext): Connection {
    const connection = this.#connections.get(identify(client))
    if (!connection) throw acp.RequestError.invalidRequest(undefined, 'initialize must come first')
    return connection
  }
}
