import type { Effect, Stream } from 'effect'
import type { AgentPart, PromptBlock, SessionControls } from '../../../common/transcript/index.ts'
import type { CancelUnsettled, PromptError, RequestError, SessionClosed, Unsupported } from '../errors.ts'
import type { McpServerConfig } from './agent.ts'
import type { TranscriptStreamPart } from './parts.ts'
import type { PermissionCallback, QuestionCallback } from './requests.ts'

export interface SessionOptions {
  /** The connection's folder by default, or the bound one for a session loaded by key. */
  readonly cwd?: string
  /** More folders for the agent to work in, from `cwd` when relative. Give them on every load too. */
  readonly additionalDirectories?: readonly string[]
  readonly mcpServers?: readonly McpServerConfig[]
  /** Added to the agent's own instructions. */
  readonly systemPrompt?: string
  /** Sent as `_meta` with the request that opens the session. */
  readonly meta?: Readonly<Record<string, unknown>>
  /** The mode to start in, instead of the profile's asking mode. */
  readonly mode?: string
  /** Values to set once the session is open, by option id. Those that the agent no longer offers are skipped. */
  readonly choices?: Readonly<Record<string, string | boolean>>
  /** Used for this session instead of the connection's. */
  readonly onPermission?: PermissionCallback
  readonly onQuestion?: QuestionCallback
  /** Gets the parts that arrive while no turn runs, at once. Without it they open the next turn. */
  readonly onParts?: (parts: readonly AgentPart[]) => void
  /** Gets all the controls whenever one changes, with the mode's name if it is not the asking mode. */
  readonly onControls?: (controls: SessionControls, looseMode: string | undefined) => void
}

export interface NewSessionOptions extends SessionOptions {
  /** The caller's own name for the session. It is bound to the agent's id in the SessionBindingStore. */
  readonly sessionKey?: string
}

export interface LoadSessionOptions extends SessionOptions {
  /** Use `session/resume` when the agent has both, which spares it a replay that nobody reads. */
  readonly preferResume?: boolean
}

/** With both fields, the key is bound to the id. */
export type LoadSessionTarget =
  | { readonly sessionId: string; readonly sessionKey?: string }
  | { readonly sessionKey: string; readonly sessionId?: undefined }

export interface AcpSessionSnapshot {
  readonly sessionId: string
  readonly sessionKey?: string
  readonly cwd: string
  readonly state: 'idle' | 'running' | 'cancelling' | 'closed'
  readonly controls: SessionControls
  /** The name of the current mode, when that is not one in which the agent asks. */
  readonly looseMode?: string
  /** The ids of the calls that have no result yet. */
  readonly openCalls: readonly string[]
}

export interface PromptOptions {
  /**
   * Runs once the prompt is sent, and cancels the turn when it ends. Unlike `cancel`, it cannot come too early.
   * What it gives is sent as the cancel's `_meta`.
   */
  readonly cancelAfter?: Effect.Effect<object | void>
}

/** A live session on a connection. Every operation is refused once the session is closed. */
export interface AcpSessionHandle {
  readonly sessionId: string
  readonly sessionKey?: string
  readonly snapshot: Effect.Effect<AcpSessionSnapshot>
  /**
   * Runs one turn and streams its deltas and completed events. Leaving the stream early cancels the turn. A turn that
   * fails closes its open text and calls first, and has no `finish`.
   */
  prompt(blocks: readonly PromptBlock[], options?: PromptOptions): Stream.Stream<TranscriptStreamPart, PromptError>
  /** `prompt` without events and controls, for a caller that folds the parts itself. It keeps none of the text. */
  promptParts(blocks: readonly PromptBlock[], options?: PromptOptions): Stream.Stream<AgentPart, PromptError>
  /** Adds a prompt to the running turn. False when no turn runs or the agent cannot take it now: it has nothing then. */
  steer(blocks: readonly PromptBlock[]): Effect.Effect<boolean, SessionClosed | RequestError>
  /** Sends `session/cancel` and waits at most `cancelTimeoutMs` for the turn to end. With no turn it does nothing. */
  cancel(): Effect.Effect<void, SessionClosed | CancelUnsettled>
  /** Asks a sub-agent to stop its work, and leaves the turn running. It fails unless the sub-agent is `cancellable`. */
  cancelSubagent(id: string): Effect.Effect<void, SessionClosed | Unsupported>
  /** Cancels a running turn, then closes the session. Once started it runs to the end, even if interrupted. */
  close(): Effect.Effect<void>
  /** Cancels a running turn, then forgets the session without telling the agent. */
  detach(): Effect.Effect<void, SessionClosed | CancelUnsettled>
  /** Sets a mode, a model or any other of `controls.options`. */
  setOption(id: string, value: string | boolean): Effect.Effect<void, SessionClosed | Unsupported | RequestError>
  setTitle(title: string): Effect.Effect<void, SessionClosed | Unsupported | RequestError>
}
