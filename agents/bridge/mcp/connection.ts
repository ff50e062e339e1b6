import type { McpServer } from '@agentclientprotocol/sdk'
import { Client } from '@modelcontextprotocol/sdk/client/index.js'
import {
  type CallToolResult,
  CallToolResultSchema,
  ListToolsResultSchema,
  McpError,
  type Progress,
  type Tool,
  ToolListChangedNotificationSchema,
} from '@modelcontextprotocol/sdk/types.js'
import { AjvJsonSchemaValidator } from '@modelcontextprotocol/sdk/validation/ajv'
import { abortable } from '../abortable.ts'
import { fieldsOf } from '../call-description.ts'
import { messageOf } from '../errors.ts'
import { type Surroundings, transportFor } from './transport.ts'

/** Long enough for `npx` to download a server. */
const CONNECT_TIMEOUT_MS = 120_000
/** Each report of progress starts it again. */
const SILENCE_TIMEOUT_MS = 30 * 60_000
const PING_TIMEOUT_MS = 10_000

/** Each client would otherwise build one of its own. */
let jsonSchemaValidator: AjvJsonSchemaValidator | undefined

export const needsLogin = (error: unknown): boolean => fieldsOf(error).code === 401

/** The protocol says 404 for a session that the server no longer knows, and many servers say 400. The call has not run. */
function isSessionLost(error: unknown): boolean {
  const { code } = fieldsOf(error)
  return code === 404 || (code === 400 && /session|not initialized/i.test(messageOf(error)))
}

/** One MCP server. It connects when it is needed, and again after the server has gone away. */
export class McpConnection {
  readonly server: McpServer
  /** Gets the server's tools on each connection, and when they change. */
  onTools: (tools: Tool[]) => void = () => {}
  readonly #surroundings: Surroundings
  readonly #clients = new Set<Client>()
  #current?: Promise<Client>
  #isClosed = false

  constructor(server: McpServer, surroundings: Surroundings) {
    this.server = server
    this.#surroundings = surroundings
  }

  connect(): Promise<Client> {
    if (this.#current) return this.#current
    const forget = (): void => {
      if (this.#current === current) this.#current = undefined
    }
    const current = (this.#current = this.#open(forget))
    current.catch(forget)
    return current
  }

  async call(
    name: string,
    input: unknown,
    signal: AbortSignal,
    onprogress: (progress: Progress) => void,
  ): Promise<CallToolResult> {
    const request = { method: 'tools/call', params: { name, arguments: fieldsOf(input) } } as const
    const options = { signal, onprogress, timeout: SILENCE_TIMEOUT_MS, resetTimeoutOnProgress: true }
    for (let isRepeat = false; ; isRepeat = true) {
      const connected = this.connect()
      const client = await abortable(connected, signal)
      try {
        return await client.request(request, CallToolResultSchema, options)
      } catch (error) {
        if (isRepeat || !isSessionLost(error)) throw error
        if (this.#current === connected) this.#current = undefined
      }
    }
  }

  async close(): Promise<void> {
    this.#isClosed = true
    await Promise.allSettled([...this.#clients].map((client) => client.close()))
  }

  async #open(onGone: () => void): Promise<Client> {
    const transport = await transportFor(this.server, this.#surroundings)
    jsonSchemaValidator ??= new AjvJsonSchemaValidator()
    const client = new Client({ name: 'weft-bridge', version: '1' }, { jsonSchemaValidator })
    this.#clients.add(client)
    client.onclose = () => {
      this.#clients.delete(client)
      onGone()
    }
    client.setNotificationHandler(ToolListChangedNotificationSchema, () => this.#list(client))
    try {
      if (this.#isClosed) throw new Error('The session is closed')
      const ready = client.connect(transport, { timeout: CONNECT_TIMEOUT_MS }).then(() => this.#list(client))
      await abortable(ready, AbortSignal.timeout(CONNECT_TIMEOUT_MS))
    } catch (error) {
      transport.close().catch(() => {})
      throw error
    }
    closeWhenUnreachable(client)
    return client
  }

  async #list(client: Client): Promise<void> {
    if (!client.getServerCapabilities()?.tools) return
    const tools: Tool[] = []
    let cursor: string | undefined
    do {
      const page = await client.request({ method: 'tools/list', params: { cursor } }, ListToolsResultSchema)
      tools.push(...page.tools)
      cursor = page.nextCursor === cursor ? undefined : page.nextCursor
    } while (cursor)
    this.onTools(tools)
  }
}

/** When a stream breaks, the SDK only reports an error, and a call that was waiting on that stream would wait on. */
function closeWhenUnreachable(client: Client): void {
  let isChecking = false
  async function check(): Promise<void> {
    isChecking = true
    // A refusal in the protocol's own terms, or a timeout, is no sign that the server has gone.
    await client
      .ping({ timeout: PING_TIMEOUT_MS })
      .catch((error) => (error instanceof McpError ? undefined : client.close()))
    isChecking = false
  }
  // A lost session fails each request by itself, in a way that lets it be sent again.
  client.onerror = (error) => {
    if (!isChecking && !isSessionLost(error)) check().catch(() => {})
  }
}
