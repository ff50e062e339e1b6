import type { ChildProcessWithoutNullStreams } from 'node:child_process'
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

/** A slash command. It gives either a prompt for the model, in place of the user's text, or the turn's whole answer. */
export interface Command extends acp.AvailableCommand {
  run(input: string, signal: AbortSignal): acp.MaybePromise<{ prompt: string } | { answer: string }>
}

export interface Form {
  message: string
  requestedSchema: acp.ElicitationSchema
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
  /** The `_meta` of the answer with which the client allowed this running call. */
  permissionMeta(toolUseId: string): Record<string, unknown> | undefined
  /** Has the user fill in a form. Gives nothing if they decline, or if the client shows no forms. */
  askUser(form: Form): Promise<Record<string, unknown> | undefined>
  /** Adds US dollars to the session's cost, which the next `usage_update` reports. */
  addCost(amount: number): void
  /** `list` is called when the session opens and before each prompt. */
  offerCommands(list: () => acp.MaybePromise<Command[]>): void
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

export interface McpProgram {
  command: string
  args: string[]
  cwd: string
  env: Record<string, string>
}

export interface StartedProgram {
  readonly child: ChildProcessWithoutNullStreams
  stop(this: void): void
}

export interface SessionConfig {
  agentFactory: AgentFactory
  /** Kinds by tool name, for the names that say too little or the wrong thing. */
  toolKinds?: Record<string, acp.ToolKind>
  /** Left out, no call asks. */
  permissions?: PermissionPolicy
  /** A session starts in the first. Left out, there are `default` and `plan`. */
  modes?: Mode[]
  /** A function gets the values that the client has set, for options that depend on each other. */
  options?: SelectOption[] | ((choices: Readonly<Record<string, string>>) => SelectOption[])
  sessionStore?: SessionStore
  /** Starts a stdio MCP server in the bridge's place, for example inside a sandbox. `closed` is the session's. */
  startMcpServer?: (program: McpProgram, sessionParams: acp.NewSessionRequest, closed: AbortSignal) => StartedProgram
}

export interface AcpBridgeConfig extends HandshakeConfig, SessionConfig {}

/** For an agent that is slow to load. `load` runs once, when a client first needs a session, after `initialize`. */
export interface DeferredConfig extends HandshakeConfig {
  load(request: acp.InitializeRequest): Promise<SessionConfig>
}

export type BridgeSource = AgentFactory | AcpBridgeConfig | DeferredConfig
