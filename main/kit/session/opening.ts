import { resolve } from 'node:path'
import type { McpServerConfig } from '../types/agent.ts'
import type { SessionOptions } from '../types/session.ts'
import type { Json } from '../wire/json.ts'
import type { SessionHost } from './host.ts'

export interface Opening {
  readonly cwd: string
  /** Absolute, and empty for an agent that takes none. */
  readonly additionalDirectories: readonly string[]
  /** For `session/new`, `session/load` and `session/resume`. */
  readonly params: Json
  /** The system prompt, when it has no place in `params`. */
  readonly preamble?: string
  readonly warnings: readonly string[]
}

/** In ACP a stdio server is the one without a type. */
function onWire(server: McpServerConfig): object {
  const { type, ...untyped } = server
  return type === 'stdio' ? untyped : server
}

/** What to send to open a session with these options. */
export function openingOf(
  { features, profile, options: shared }: SessionHost,
  options: SessionOptions,
  defaultCwd: string,
): Opening {
  const cwd = resolve(shared.cwd, options.cwd ?? defaultCwd)
  const servers = options.mcpServers ?? shared.mcpServers ?? []
  const supported = ({ type }: McpServerConfig): boolean =>
    (type !== 'http' || features.mcpHttp) && (type !== 'sse' || features.mcpSse)
  const warnings = servers
    .filter((server) => !supported(server))
    .map(({ name, type }) => `The MCP server "${name}" was left out: ${profile.name} does not support ${type} servers.`)
  const wanted = (options.additionalDirectories ?? []).map((folder) => resolve(cwd, folder))
  const additionalDirectories = features.additionalDirectories ? wanted : []
  if (wanted.length > additionalDirectories.length) {
    warnings.push(`${profile.name} does not support additional folders, so these were left out: ${wanted.join(', ')}`)
  }
  const params = {
    cwd,
    additionalDirectories: additionalDirectories.length > 0 ? additionalDirectories : undefined,
    mcpServers: servers.filter(supported).map(onWire),
    _meta: options.meta,
  }
  const opening = { cwd, additionalDirectories, warnings, params }

  const text = options.systemPrompt
  if (!text) return opening
  if (features.systemPrompt) {
    return { ...opening, params: { ...params, systemPrompt: { mode: 'append', content: [{ type: 'text', text }] } } }
  }
  const placement = profile.systemPrompt
  if (placement.type === 'first-prompt') return { ...opening, preamble: text }
  return { ...opening, params: { ...params, _meta: { ...options.meta, [placement.key]: { append: text } } } }
}
