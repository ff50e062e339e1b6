import { Schema } from 'effect'
import { RpcGroup } from 'effect/rpc'
import { Preset } from '../rules.ts'
import type { SessionListChange, SessionState, SessionSummary } from '../sessions.ts'
import { PromptBlock } from '../transcript/content.ts'
import type { AcceptedPrompt, TurnResult } from '../turns.ts'
import { call, feed, nothing, result } from './declare.ts'

const { String, Boolean, Array, optional, Union } = Schema
const sessionId = String

export const SessionsContract = RpcGroup.make(
  /** The recent and pinned sessions, then every session that changes. */
  feed('sessions.list', {}, result<SessionListChange>()),
  /** Those of the given sessions that exist, for tabs older than the list. */
  call('sessions.get', { sessionIds: Array(String) }, result<readonly SessionSummary[]>()),
  feed('sessions.watch', { sessionId }, result<SessionState>()),
  /** The tour has a folder of its own, and needs no `cwd`. */
  call('sessions.create', { agent: String, cwd: optional(String), preset: optional(Preset) }, result<SessionSummary>()),
  /** Starts the agent ahead of a prompt, so that its commands and options are known. */
  call('sessions.connect', { sessionId }, nothing),
  /** Succeeds once the prompt is stored. After a failure, keep the draft. */
  call('sessions.prompt', { sessionId, blocks: Array(PromptBlock) }, result<AcceptedPrompt>()),
  feed('sessions.awaitTurn', { sessionId, turnId: String }, result<TurnResult>()),
  /** Gives the prompt, or null if its turn has started meanwhile. */
  call('sessions.unqueue', { sessionId, turnId: String }, result<readonly PromptBlock[] | null>()),
  /** Sends a queued prompt into the running turn. Where the agent cannot take it, that turn stops and the prompt goes next. */
  call('sessions.sendNow', { sessionId, turnId: String }, nothing),
  /** After a failed turn: sends a refused prompt again, or else tells the agent to go on. */
  call('sessions.retry', { sessionId }, nothing),
  /** Ends the turn. Queued prompts wait until `sessions.resumeQueue`. */
  call('sessions.stop', { sessionId }, nothing),
  call('sessions.resumeQueue', { sessionId }, nothing),
  /** Ends every turn and every agent's process tree. */
  call('sessions.stopAll', {}, nothing),
  /** The tab was closed: let go of the agent once the session is idle. */
  call('sessions.release', { sessionId }, nothing),
  /** `remember` keeps a mode for this agent in this project. */
  call(
    'sessions.setOption',
    { sessionId, optionId: String, value: Union([String, Boolean]), remember: optional(Boolean) },
    nothing,
  ),
  /** No `values` declines. */
  call(
    'sessions.answer',
    {
      sessionId,
      questionId: String,
      values: optional(Schema.Record(String, Union([String, Schema.Finite, Boolean, Array(String)]))),
    },
    nothing,
  ),
  call(
    'sessions.update',
    {
      sessionId,
      title: optional(Schema.NonEmptyString),
      pinned: optional(Boolean),
      archived: optional(Boolean),
      unread: optional(Boolean),
      preset: optional(Preset),
    },
    nothing,
  ),
  call('sessions.folderExists', { cwd: String }, result<boolean>()),
  /** Gives a session whose folder or agent is gone another one. */
  call('sessions.move', { sessionId, cwd: optional(String), agent: optional(String) }, nothing),
  call('sessions.delete', { sessionId }, nothing),
)
