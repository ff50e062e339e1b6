import { Schema } from 'effect'
import { RpcGroup } from 'effect/rpc'
import type { ClippedEntry } from '../transcript/clip.ts'
import type { TranscriptItem, TranscriptPage } from '../transcript/index.ts'
import type { Routine } from '../transcript/routine.ts'
import { call, feed, nothing, result } from './declare.ts'

const { String, Int, optional } = Schema
const sessionId = String

export const JournalContract = RpcGroup.make(
  /**
   * Up to `count` items before index `end`, or the last ones, as they were at `seq`, or now, with the routine calls of
   * their turns. Those in the ranges of `skip` are left out. Long output keeps its end only.
   */
  call(
    'journal.page',
    {
      sessionId,
      count: Int,
      end: optional(Int),
      seq: optional(Int),
      skip: optional(Schema.Array(Schema.Tuple([Int, Int]))),
    },
    result<TranscriptPage & { readonly plan?: TranscriptItem; readonly routines: readonly Routine[] }>(),
  ),
  /** Every entry after `after`, in order and in batches, as it is committed by any process. Fold them with `foldClipped`. */
  feed('journal.watch', { sessionId, after: Int }, result<readonly ClippedEntry[]>()),
  /** A stretch of a tool call's whole output, in characters. */
  call('journal.output', { sessionId, item: Int, start: Int, length: Int }, result<string>()),
  /** The user's latest distinct prompts, newest first, each with the index of its item. */
  call('journal.prompts', { sessionId }, result<readonly { readonly text: string; readonly item: number }[]>()),
  /** Layout, drafts and scroll places. A value stored with a session is deleted with it. */
  call('view.read', { key: String, sessionId: optional(String) }, result<string | null>()),
  feed('view.watch', { key: String, sessionId: optional(String) }, result<string | null>()),
  call('view.write', { key: String, sessionId: optional(String), value: Schema.NullOr(String) }, nothing),
)
