export type Env = Readonly<Record<string, string | undefined>>

export interface NameValue {
  readonly name: string
  readonly value: string
}

/** An MCP server that the agent connects to for one session, in ACP's shapes. */
export type McpServerConfig =
  | {
      readonly type?: 'stdio'
      readonly name: string
      readonly command: string
      readonly args: readonly string[]
      readonly env: readonly NameValue[]
    }
  | {
      readonly type: 'http' | 'sse'
      readonly name: string
      readonly url: string
      readonly headers: readonly NameValue[]
    }

export interface AgentInfo {
  readonly name: string
  readonly title?: string
  readonly version?: string
}

/** What the agent said that it can do. */
export interface AgentFeatures {
  readonly loadSession: boolean
  readonly resumeSession: boolean
  readonly closeSession: boolean
  readonly listSessions: boolean
  readonly deleteSession: boolean
  readonly setTitle: boolean
  readonly systemPrompt: boolean
  readonly additionalDirectories: boolean
  readonly image: boolean
  readonly audio: boolean
  readonly embeddedContext: boolean
  readonly mcpHttp: boolean
  readonly mcpSse: boolean
  readonly authStatus: boolean
  readonly logout: boolean
  /** It takes a prompt into a running turn. */
  readonly steering: boolean
}

export interface AuthMethodInfo {
  readonly id: string
  readonly name: string
  readonly description?: string
  /** Set when the user logs in by running this whole command in a terminal, instead of through `authenticate`. */
  readonly terminal?: {
    readonly command: string
    readonly args: readonly string[]
    /** Added to the agent's environment. */
    readonly env: Readonly<Record<string, string>>
  }
}

export interface AuthStatus {
  readonly state: 'authenticated' | 'unauthenticated' | 'not_required' | 'unknown'
  /** The label of the account in use. */
  readonly account?: string
}

/** A session that the agent has stored. */
export interface AgentSessionInfo {
  readonly sessionId: string
  readonly cwd: string
  readonly additionalDirectories?: readonly string[]
  readonly title?: string
  /** Epoch milliseconds. */
  readonly updatedAt?: number
}

export interface AgentProbe {
  readonly agent: string
  readonly status: 'ready' | 'missing' | 'needs-login' | 'failed'
  /** Why the agent is not ready. */
  readonly message?: string
  readonly stderr?: string
  readonly agentInfo?: AgentInfo
  readonly features?: AgentFeatures
  readonly authMethods: readonly AuthMethodInfo[]
  readonly account?: string
}
