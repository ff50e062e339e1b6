import type { McpServer, NewSessionRequest, Notice } from '@agentclientprotocol/sdk'
import { SSEClientTransport } from '@modelcontextprotocol/sdk/client/sse.js'
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js'
import { type Agent, McpClient, type Tool } from '@strands-agents/sdk'
import { abortable } from './abortable.ts'
import { messageOf } from './errors.ts'

const CONNECT_TIMEOUT_MS = 30_000

const toRecord = (pairs: readonly { name: string; value: string }[]): Record<string, string> =>
  Object.fromEntries(pairs.map(({ name, value }) => [name, value]))

/** Not `McpClient.loadServers`, which would expand `${VAR}` in the client's values from this process's environment. */
function clientFor(server: McpServer, cwd: string): McpClient {
  if ('command' in server) {
    const { command, args, env } = server
    return new McpClient({ transport: new StdioClientTransport({ command, args, cwd, env: toRecord(env) }) })
  }
  const headers = toRecord(server.headers)
  if (server.type === 'http') return new McpClient({ url: server.url, headers })
  return new McpClient({ transport: new SSEClientTransport(new URL(server.url), { requestInit: { headers } }) })
}

/** Keeps the server's name for a tool, which is what rules match, unless it is taken or no model would accept it. */
function nameFor(tool: Tool, server: string, agent: Agent): string {
  const valid = (name: string): string => name.replace(/[^\w-]/g, '_').slice(0, 64)
  const loosely = (name: string): string => name.replaceAll('-', '_')
  const isTaken = agent.tools.some(({ name }) => loosely(name) === loosely(valid(tool.name)))
  return valid(isTaken ? `${server}_${tool.name}` : tool.name)
}

/** The client's MCP servers for one session. They connect in the background, and the first turn waits for them. */
export class McpServers {
  readonly #clients: McpClient[] = []
  readonly #toolNames = new Set<string>()
  readonly #problems: Notice[] = []
  #agent?: Agent
  #connected: Promise<unknown> = Promise.resolve()

  connect({ mcpServers, cwd }: NewSessionRequest, agent: Agent): void {
    this.#agent = agent
    const listed = Promise.allSettled(mcpServers.map((server) => this.#list(server, cwd)))
    // In the client's order, so that a tool has the same name however fast the servers start.
    this.#connected = listed.then((results) => {
      for (const [index, result] of results.entries()) {
        const name = mcpServers[index]?.name ?? ''
        if (result.status === 'rejected') this.#report(name, result.reason)
        else this.#register(name, result.value.client, result.value.tools)
      }
    })
  }

  provides(toolName: string): boolean {
    return this.#toolNames.has(toolName)
  }

  /** Waits for the servers, and tells once of each that failed. The session goes on without those. */
  async problems(signal: AbortSignal): Promise<Notice[]> {
    await abortable(this.#connected, signal).catch(() => {})
    return this.#problems.splice(0)
  }

  async disconnect(): Promise<void> {
    this.#remove([...this.#toolNames])
    this.#agent = undefined
    await Promise.allSettled(this.#clients.splice(0).map((client) => client.disconnect()))
  }

  async #list(server: McpServer, cwd: string): Promise<{ client: McpClient; tools: Tool[] }> {
    const client = clientFor(server, cwd)
    this.#clients.push(client)
    try {
      return { client, tools: await abortable(client.listTools(), AbortSignal.timeout(CONNECT_TIMEOUT_MS)) }
    } catch (error) {
      client.disconnect().catch(() => {})
      throw error
    }
  }

  #register(server: string, client: McpClient, tools: Tool[]): void {
    const agent = this.#agent
    if (!agent) return
    const names: string[] = []
    for (const tool of tools) {
      tool.name = tool.toolSpec.name = nameFor(tool, server, agent)
      try {
        agent.toolRegistry.add(tool)
        this.#toolNames.add(tool.name)
        names.push(tool.name)
      } catch (error) {
        this.#report(server, error)
      }
    }
    client.onToolsChanged = (_, current) => {
      this.#remove(names)
      this.#register(server, client, current)
    }
  }

  #remove(names: string[]): void {
    for (const name of names) {
      this.#agent?.toolRegistry.remove(name)
      this.#toolNames.delete(name)
    }
  }

  #report(server: string, error: unknown): void {
    const description = `${messageOf(error)}. Check its command or address.`
    this.#problems.push({ severity: 'warning', title: `Tools of the MCP server "${server}" are missing.`, description })
  }
}
