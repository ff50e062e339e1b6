import { hash } from 'node:crypto'
import { setTimeout as sleep } from 'node:timers/promises'
import type { McpServer, Notice } from '@agentclientprotocol/sdk'
import type { Tool as ListedTool } from '@modelcontextprotocol/sdk/types.js'
import { type Agent, BeforeToolCallEvent, HookOrder } from '@strands-agents/sdk'
import { abortable } from '../abortable.ts'
import type { McpOrigin } from '../call-description.ts'
import { McpConnection } from './connection.ts'
import { adviceFor, toolFor } from './tool.ts'
import type { Surroundings } from './transport.ts'

/** How long after the session's opening a prompt waits for the servers. Tools that come later void the provider's cache. */
const PATIENCE_MS = 2500
const MAX_NAME_LENGTH = 64

interface Entry {
  readonly connection: McpConnection
  state: 'connecting' | 'connected' | 'failed'
  tools: ListedTool[]
  attempt?: Promise<void>
}

/** Strands takes two names that differ only in `-` and `_` for one. */
const loosely = (name: string): string => name.replaceAll('-', '_')

/** The name that the model uses: the given one, if every provider takes it and it is free. */
function nameForModel(name: string, taken: ReadonlySet<string>): string {
  const plain = name.replace(/[^\w-]/g, '_').replace(/^(?![a-z_])/i, '_')
  if (plain.length <= MAX_NAME_LENGTH && !taken.has(loosely(plain))) return plain
  return `${plain.slice(0, MAX_NAME_LENGTH - 9)}_${hash('sha1', `${name} ${taken.size}`).slice(0, 8)}`
}

/** The client's MCP servers for one session. They connect in the background, and their tools join the agent's. */
export class McpServers {
  /** By the name that the model uses. */
  readonly #origins = new Map<string, McpOrigin>()
  readonly #notices: Notice[] = []
  #entries: Entry[] = []
  #agent?: Agent
  #patience: Promise<unknown> = Promise.resolve()
  #hasHadPrompt = false

  connect(servers: readonly McpServer[], surroundings: Surroundings, agent: Agent): void {
    this.#agent = agent
    this.#entries = servers.map((server) => {
      const entry: Entry = { connection: new McpConnection(server, surroundings), state: 'connecting', tools: [] }
      entry.connection.onTools = (tools) => {
        entry.tools = tools
        this.#register()
      }
      this.#attempt(entry)
      return entry
    })
    this.#patience = Promise.race([this.#attempts(), sleep(PATIENCE_MS, undefined, { ref: false })])
    // A reopened conversation can name the tool of a server that is still starting.
    agent.addHook(
      BeforeToolCallEvent,
      async (event) => {
        if (event.tool || this.#entries.every(({ state }) => state !== 'connecting')) return
        await abortable(this.#attempts(), agent.cancelSignal).catch(() => {})
        event.selectedTool ??= agent.toolRegistry.get(event.toolUse.name)
      },
      { order: HookOrder.SDK_FIRST },
    )
  }

  originOf(toolName: string): McpOrigin | undefined {
    return this.#origins.get(toolName)
  }

  /** Gives new servers a moment, and tries the failed ones again. Tells once of each that the turn goes without. */
  async beforePrompt(signal: AbortSignal): Promise<Notice[]> {
    const failed = this.#hasHadPrompt ? this.#entries.filter(({ state }) => state === 'failed') : []
    for (const entry of failed) this.#attempt(entry)
    await abortable(this.#patience, signal).catch(() => {})
    for (const { connection, state } of this.#hasHadPrompt || signal.aborted ? [] : this.#entries) {
      if (state !== 'connecting') continue
      const title = `The MCP server "${connection.server.name}" is still starting.`
      this.#notices.push({ severity: 'info', title, description: 'Its tools are added when it is ready.' })
    }
    this.#hasHadPrompt = true
    return this.#notices.splice(0)
  }

  async disconnect(): Promise<void> {
    const entries = this.#entries.splice(0)
    this.#register()
    await Promise.all(entries.map(({ connection }) => connection.close()))
  }

  #attempts(): Promise<unknown> {
    return Promise.all(this.#entries.flatMap(({ attempt }) => attempt ?? []))
  }

  #attempt(entry: Entry): void {
    entry.attempt = entry.connection.connect().then(
      () => void (entry.state = 'connected'),
      (error: unknown) => {
        const title = `Tools of the MCP server "${entry.connection.server.name}" are missing.`
        if (entry.state !== 'failed') this.#notices.push({ severity: 'warning', title, description: adviceFor(error) })
        entry.state = 'failed'
      },
    )
  }

  /** All anew and in the client's order, so that the tools end up the same however fast the servers start. */
  #register(): void {
    const registry = this.#agent?.toolRegistry
    if (!registry) return
    for (const name of this.#origins.keys()) registry.remove(name)
    this.#origins.clear()
    const own = registry.list().map(({ name }) => loosely(name))
    const [shown, forModel] = [new Set(own), new Set(own)]
    for (const { connection, tools } of this.#entries) {
      const server = connection.server.name
      for (const listed of tools) {
        // Rules match this name, so it stays as the server spells it.
        const name = shown.has(loosely(listed.name)) ? `${server}_${listed.name}` : listed.name
        const tool = toolFor(listed, nameForModel(name, forModel), connection)
        shown.add(loosely(name))
        forModel.add(loosely(tool.name))
        registry.add(tool)
        this.#origins.set(tool.name, { name, server, tool: listed.name })
      }
    }
  }
}
