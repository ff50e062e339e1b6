import type { Rule } from '../../../common/rules.ts'
import type { Env, McpServerConfig } from '../types/agent.ts'
import type { Dialect } from './dialect.ts'
import type { NeedsOf } from './sandbox-needs.ts'

/**
 * Where a session's system prompt goes when the agent does not advertise ACP's own field: under a key of `_meta`, or
 * ahead of the first prompt.
 */
export type SystemPromptPlacement = { readonly type: 'meta'; readonly key: string } | { readonly type: 'first-prompt' }

export interface LaunchRequest {
  /** The deny and ask rules that apply to this agent in this folder. Protected files are ask rules. */
  readonly rules: readonly Rule[]
  readonly cwd: string
  /** The environment that the agent is about to get. */
  readonly env: Env
  /** The session's MCP servers, for an agent that does not take them all over ACP. */
  readonly mcpServers?: readonly McpServerConfig[]
  /** A private folder for the files that the result names. */
  readonly dir: string
}

/** What makes an agent ask, and keep to the rules in calls that it does not ask about. */
export interface LaunchOptions {
  /** To append to the agent's arguments. */
  readonly args: readonly string[]
  /** To add to its environment. */
  readonly env: Readonly<Record<string, string>>
  /** To write before it starts: contents by absolute path. A path is named after its contents. */
  readonly files: Readonly<Record<string, string>>
  /** For `SessionOptions.meta`. */
  readonly sessionMeta?: Readonly<Record<string, unknown>>
  /** The rules, of those given, that the agent will apply by itself. */
  readonly passed: readonly Rule[]
}

/** How one agent is launched over ACP, and all that sets it apart from the others. */
export interface AcpProfile {
  readonly specificationVersion: 'acp-v1'
  readonly agent: string
  readonly name: string
  readonly description?: string
  /** The agent's ACP program, found on the PATH of the environment that the caller passes. */
  readonly command: string
  readonly args: readonly string[]
  /** The variables that the agent reads, as exact names or patterns with one `*`. */
  readonly env: readonly string[]
  readonly systemPrompt: SystemPromptPlacement
  /** Whether the profile has been run against the real agent. */
  readonly verified: boolean
  /** Facts about this agent that are not verified against its source or documentation. */
  readonly warnings: readonly string[]
  /** The npm package that has `command`. `scripts`: it does not work unless its install scripts run. */
  readonly npm?: { readonly package: string; readonly scripts?: boolean }
  /** How to log in, for a person, and the vendor's own command for it, whose login the agent shares. */
  readonly login?: { readonly hint: string; readonly command?: readonly string[] }
  /** Changes an inherited environment so that a login pays where there is one, and a key only where there is none. */
  readonly preferLogin?: (env: Env) => Env
  /** The modes in which the agent asks before it changes anything. Sessions start in the first. */
  readonly askingModes: readonly string[]
  /** What runs unasked even then. `everything` stands for an agent that nothing is known about. */
  readonly unasked: readonly ('reads' | 'read-only commands' | 'sandboxed commands' | 'everything')[]
  /** How long it waits for a call to an MCP server, where that is known to be more than a minute. */
  readonly mcpCallLimitMs?: number
  /** Where the agent keeps grants of its own: files or folders, relative to the project unless they start with `~/`. */
  readonly grantFiles: readonly string[]
  /** What it needs in a sandbox, given its environment and the home folder. */
  readonly sandbox?: NeedsOf
  readonly launchOptions: (request: LaunchRequest) => LaunchOptions
  readonly dialect: Dialect
}

/** The fields replace those of the built-in profile with the same `agent`, or else those of the generic one. */
export type Provider = Pick<AcpProfile, 'agent'> & Partial<AcpProfile>
