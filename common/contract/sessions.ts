import { Schema } from 'effect'
import { RpcGroup } from 'effect/rpc'
import { Preset } from '../rules.ts'
import type { SessionListChange, SessionState, SessionSummary } from '../sessions.ts'
import { PromptBlock } from '../transcript/content.ts'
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
  /** Succeeds once the prompt is in the journal, or in the queue behind a running turn. After a failure, keep the draft. */
  call('sessions.prompt', { sessionId, blocks: Array(PromptBlock) }, nothing),
  /** Waits until this process runs no turn in the session, and gives the finish reason of its last one. */
  call('sessions.awaitRest', { sessionId }, result<Pick<SessionSummary, 'outcome'>>()),
  call('sessions.unqueue', { sessionId, promptId: String }, nothing),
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
  call('sessions.delete', { sessionId }, nothing),
)
