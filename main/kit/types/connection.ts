import type { ChildProcessWithoutNullStreams } from 'node:child_process'
import type { Effect, Stream } from 'effect'
import type { AgentPart } from '../../../common/transcript/index.ts'
import type { ConnectionClosed, LoadSessionError, NewSessionError, RequestError, Unsupported } from '../errors.ts'
import type { AcpProfile, Provider } from '../profiles/profile.ts'
import type {
  AgentFeatures,
  AgentInfo,
  AgentSessionInfo,
  AuthMethodInfo,
  AuthStatus,
  Env,
  McpServerConfig,
} from './agent.ts'
import type { PermissionCallback, QuestionCallback } from './requests.ts'
import type {
  AcpSessionHandle,
  LoadSessionOptions,
  LoadSessionTarget,
  NewSessionOptions,
  SessionOptions,
} from './session.ts'

/** Starts an agent's program. Outside Windows the child should lead a session of its own (`detached`). */
export type Spawner = (
  command: string,
  args: readonly string[],
  options: { readonly cwd: string; readonly env: Env },
) => ChildProcessWithoutNullStreams

export interface ConnectAgentOptions {
  /** The agent's working directory, and the directory of sessions that name none. */
  readonly cwd: string
  /** The agent's complete environment; nothing is inherited. */
  readonly env: Env
  /** Agents that have no built-in profile, and changes to those that have. */
  readonly providers?: readonly Provider[]
  readonly clientInfo?: { readonly name: string; readonly version: string }
  /** Sent as `_meta` of `initialize`. It is hidden from `onTraffic`, as it may hold keys. */
  readonly meta?: Readonly<Record<string, unknown>>
  /** For every session that names none. Those whose transport the agent lacks are left out, with a notice. */
  readonly mcpServers?: readonly McpServerConfig[]
  /** Offers the agent file reads or writes inside each session's directories. Off by default. */
  readonly fileSystem?: { readonly read?: boolean; readonly write?: boolean }
  /** To start and answer `initialize`; 30 s by default. */
  readonly handshakeTimeoutMs?: number
  /** For every request but a prompt and a login; 30 s by default. */
  readonly requestTimeoutMs?: number
  /** From `session/cancel` to the end of the turn; 5 s by default. */
  readonly cancelTimeoutMs?: number
  /** Asks this often whether the agent still answers, and ends one that takes as long again. Off by default. */
  readonly heartbeatMs?: number
  /** From SIGTERM to SIGKILL; 2 s by default. */
  readonly killGraceMs?: number
  /** A longer line on stdout ends the connection; 32 MiB by default. */
  readonly maxMessageBytes?: number
  /** What a cancel that does not settle closes; the whole connection by default. */
  readonly unsettledCancel?: 'connection' | 'session'
  /** Keeps the binding of a session whose cancel did not settle, so that a new process can load it. */
  readonly keepUnsettledBinding?: boolean
  /** Without it, every request is denied. */
  readonly onPermission?: PermissionCallback
  /** Without it, here, the agent is not told that it can ask questions. */
  readonly onQuestion?: QuestionCallback
  /** Gets stderr as it arrives. It is not awaited, and its errors are ignored. */
  readonly onStderr?: (text: string) => void | Promise<void>
  /** Gets every line to and from the agent. `noise` is text on stdout that is not a message. */
  readonly onTraffic?: (direction: 'sent' | 'received' | 'noise', line: string) => void
  /** Starts the program in the kit's place, as inside a sandbox. The kit still stops it. */
  readonly spawn?: Spawner
  /** Called before the handshake. The pid also names the process group. */
  readonly onSpawn?: (pid: number) => void
}

/** A running agent after the handshake. It belongs to the Scope that `connectAgent` ran in. */
export interface AcpConnection {
  readonly agent: string
  readonly profile: AcpProfile
  readonly pid: number
  readonly agentInfo?: AgentInfo
  /** Offered by agents that are logged in too, so this is not a login state. */
  readonly authMethods: readonly AuthMethodInfo[]
  readonly features: AgentFeatures
  /** Another name for `features`. */
  readonly capabilities: AgentFeatures
  /** Succeeds, with why, once the connection has ended. */
  readonly ended: Effect.Effect<ConnectionClosed>
  /** `unsettled`: a turn was given up on and the agent may still be running it, so the process is best replaced. */
  readonly state: Effect.Effect<'open' | 'unsettled' | 'ended'>
  /** Whether a process that started during a turn with commands is still alive, such as a dev server. */
  readonly commandsRunning: Effect.Effect<boolean>
  /** Asks the agent if it can be asked; otherwise what it last announced, or `unknown`. */
  readonly authStatus: Effect.Effect<AuthStatus>
  newSession(options?: NewSessionOptions): Effect.Effect<AcpSessionHandle, NewSessionError>
  /** Opens a stored session without streaming its replay. One that is already open here is returned as it is. */
  loadSession(
    target: LoadSessionTarget,
    options?: LoadSessionOptions,
  ): Effect.Effect<AcpSessionHandle, LoadSessionError>
  /** Streams a stored session's history, each turn from `prompt` to `finish`, and leaves the session closed but bound. */
  replaySession(target: LoadSessionTarget, options?: SessionOptions): Stream.Stream<AgentPart, LoadSessionError>
  /** The agent's stored sessions, fetched a page at a time. */
  listSessions(filter?: { readonly cwd?: string }): Stream.Stream<AgentSessionInfo, RequestError | Unsupported>
  /** Has the agent delete a session, and removes its binding. */
  deleteSession(target: LoadSessionTarget): Effect.Effect<void, LoadSessionError>
  /** Has no time limit, as the user may be in a browser. Interrupt it to give up. */
  authenticate(methodId: string): Effect.Effect<void, RequestError>
  logout(): Effect.Effect<void, RequestError | Unsupported>
  /** Closes every session and stops the whole process tree: end of input, SIGTERM, then SIGKILL. */
  close(): Effect.Effect<void>
}
