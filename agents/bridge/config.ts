import type * as acp from '@agentclientprotocol/sdk'
import type { Agent, Tool } from '@strands-agents/sdk'
import type { SessionRegistry } from './registry.ts'
import type { SessionStore } from './store.ts'

export type PermissionDecision = 'allow' | 'ask' | 'deny'

export interface PermissionPolicy {
  /** For the tools that `tools` does not name. `allow` when left out. */
  default?: PermissionDecision
  tools?: Record<string, PermissionDecision>
}

export interface Mode {
  id: string
  name: string
  description?: string
  /** Replaces the config's `permissions` while this mode is on. */
  permissions?: PermissionPolicy
  /** Denies every call that could change something, whatever the policy and earlier answers say. */
  readOnly?: boolean
}

/** A setting that the client can change in a session, such as the model. `currentValue` is where a session starts. */
export type SelectOption = Omit<Extract<acp.SessionConfigOption, { type: 'select' }>, 'type' | 'options'> & {
  options: acp.SessionConfigSelectOption[]
}

/** What a client shows of a call, and judges it by. */
export type CallDescription = Partial<Pick<acp.ToolCall, 'title' | 'kind' | 'locations' | 'content'>>

/** A tool that can say more about a call than its name and input do, such as the diff that it is about to make. */
export interface DescribedTool extends Tool {
  describeCall(input: unknown): acp.MaybePromise<CallDescription>
}

/** How an agent and its tools reach the client. Outside a turn, updates go nowhere and requests are refused. */
export interface SessionHandle {
  /** Fires when the session is closed, deleted or opened anew. */
  readonly closed: AbortSignal
  /** The current value of one of the config's `options`. */
  option(id: string): string | undefined
  /** Sends an update such as a plan. One that the client cannot show is sent as text, or left out. */
  update(update: acp.SessionUpdate): void
  /** Adds machine-readable results, such as an exit status, to the running call with this `toolUseId`. */
  setRawOutput(toolUseId: string, rawOutput: unknown): void
  /** Puts a running call through the gate again, because it is about to do more than was allowed. Throws if refused. */
  askAgain(toolUseId: string, change: { title: string; rawInput: unknown }): Promise<void>
}

export type AgentFactory = (
  sessionId: string,
  sessionParams: acp.NewSessionRequest,
  session: SessionHandle,
) => acp.MaybePromise<Agent>

/** What is settled when a client connects. */
export interface HandshakeConfig {
  /** Merged into the defaults. */
  capabilities?: Partial<acp.AgentCapabilities>
  agentInfo?: acp.Implementation
  /** With any of these, a connection can do nothing until `authenticate` or `isAuthenticated` has said yes. */
  authMethods?: acp.AuthMethod[]
  /** Only `true` lets the client in. */
  authenticate?: (request: acp.AuthenticateRequest) => acp.MaybePromise<boolean>
  /** Whether credentials are there already, from an earlier login or the environment. */
  isAuthenticated?: () => acp.MaybePromise<boolean>
  /** Holds the live sessions. Pass the same one to several apps to share them. */
  sessions?: SessionRegistry
}

export interface SessionConfig {
  agentFactory: AgentFactory
  /** Kinds by tool name, for the names that say too little or the wrong thing. */
  toolKinds?: Record<string, acp.ToolKind>
  /** Left out, no call asks. */
  permissions?: PermissionPolicy
  /** A session starts in the first. Left out, there are `default` and `plan`. */
  modes?: Mode[]
  options?: SelectOption[]
  sessionStore?: SessionStore
}

export interface AcpBridgeConfig extends HandshakeConfig, SessionConfig {}

/** For an agent that is slow to load. `load` runs once, when a client first needs a session, after `initialize`. */
export interface DeferredConfig extends HandshakeConfig {
  load(request: acp.InitializeRequest): Promise<SessionConfig>
}

export type BridgeSource = AgentFactory | AcpBridgeConfig | DeferredConfig
