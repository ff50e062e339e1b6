import { Data } from 'effect'
import type { Failure } from '../../common/transcript/index.ts'
import type { AuthMethodInfo } from './types/agent.ts'

/** A mistake of the caller's, such as an unknown agent or an option out of range. It is a defect, never a failure. */
export class AgentKitError extends Error {
  override readonly name = 'AgentKitError'
}

/** How a process ended, as far as that is known, and the last lines of its stderr. */
export interface ProcessReport {
  readonly exitCode?: number
  readonly signal?: string
  readonly stderr: string
}

/** The agent's program could not be started. */
export class AgentUnavailable extends Data.TaggedError('AgentUnavailable')<{
  readonly message: string
  readonly agent: string
  readonly command: string
  readonly reason: 'missing' | 'missing-folder' | 'not-executable' | 'spawn-failed'
}> {}

/** The program started but did not complete `initialize`. */
export class HandshakeFailed extends Data.TaggedError('HandshakeFailed')<
  ProcessReport & {
    readonly message: string
    readonly agent: string
    readonly reason: 'exited' | 'timeout' | 'refused' | 'unsupported-version'
  }
> {}

export class ConnectionClosed extends Data.TaggedError('ConnectionClosed')<
  ProcessReport & {
    readonly message: string
    readonly reason: 'closed' | 'exited' | 'cancel-unsettled' | 'message-too-large' | 'unresponsive'
  }
> {}

export class AuthRequired extends Data.TaggedError('AuthRequired')<{
  readonly message: string
  readonly authMethods: readonly AuthMethodInfo[]
}> {}

/** The agent answered a request with an error, or with something that is not an answer to it. */
export class AcpRequestFailed extends Data.TaggedError('AcpRequestFailed')<{
  readonly message: string
  readonly method: string
  readonly code: number
  readonly data?: unknown
  /** Which settings can put it right, when the agent says so in `data.fix`. */
  readonly fix?: Failure['fix']
  /** Set for a refused login, a usage limit or a network failure. */
  readonly kind?: Failure['kind']
  /** When the usage limit ends, in epoch milliseconds. */
  readonly resetsAt?: number
}> {}

export class AcpTimeout extends Data.TaggedError('AcpTimeout')<{
  readonly message: string
  readonly method: string
  readonly timeoutMs: number
}> {}

export class TurnInProgress extends Data.TaggedError('TurnInProgress')<{
  readonly message: string
  readonly sessionId: string
}> {}

export class SessionClosed extends Data.TaggedError('SessionClosed')<{
  readonly message: string
  readonly sessionId: string
}> {}

/** The turn did not end in time after `session/cancel`. The agent may still be working on it. */
export class CancelUnsettled extends Data.TaggedError('CancelUnsettled')<{
  readonly message: string
  readonly sessionId: string
  readonly timeoutMs: number
}> {}

/** The store has no session of this agent under the key. */
export class SessionNotBound extends Data.TaggedError('SessionNotBound')<{
  readonly message: string
  readonly sessionKey: string
}> {}

/** The agent does not offer what was asked of it, such as loading a session. */
export class Unsupported extends Data.TaggedError('Unsupported')<{
  readonly message: string
  readonly feature: string
}> {}

export class SessionBindingStoreFailure extends Data.TaggedError('SessionBindingStoreFailure')<{
  readonly message: string
  readonly reason: 'unavailable' | 'unreadable' | 'newer-version' | 'io'
}> {}

export type ConnectError = AgentUnavailable | HandshakeFailed
export type RequestError = ConnectionClosed | AuthRequired | AcpRequestFailed | AcpTimeout
export type NewSessionError = RequestError | SessionBindingStoreFailure
export type LoadSessionError = NewSessionError | SessionNotBound | Unsupported
export type PromptError =
  | TurnInProgress
  | SessionClosed
  | CancelUnsettled
  | ConnectionClosed
  | AuthRequired
  | AcpRequestFailed
