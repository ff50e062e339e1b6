import { Schema } from 'effect'
import { RpcGroup } from 'effect/rpc'
import {
  ExportFormat,
  type FindResult,
  type Found,
  HistoryFilter,
  type ImportProgress,
  type ListedSession,
  type OutlinePrompt,
  type SearchHit,
  type SessionTotals,
  type Timeline,
} from '../history.ts'
import type { UsageRow } from '../usage.ts'
import { call, feed, result } from './declare.ts'

const { String, Int, optional } = Schema
const sessionId = String
const filter = HistoryFilter
const spans = Schema.Array(Schema.Tuple([Int, Int]))

export const HistoryContract = RpcGroup.make(
  /** The latest `limit` sessions, and again whenever they change. `title` keeps those whose title has all its words. */
  feed('history.list', { filter, title: optional(String), limit: Int }, result<readonly ListedSession[]>()),
  /** The agents and projects that have sessions, most recently used first. */
  call('history.facets', {}, result<{ readonly agents: readonly string[]; readonly projects: readonly string[] }>()),
  /** Up to `limit` hits, newest first, as they are found. */
  feed('history.search', { query: String, filter, limit: Int }, result<readonly SearchHit[]>()),
  /** The match that a hit's snippet shows. */
  call(
    'history.locate',
    { sessionId, item: Int, query: String, snippet: Schema.Struct({ text: String, marks: spans }) },
    result<Found | null>(),
  ),
  /** The matches, and again as a running turn changes them. So too the timeline and the totals. */
  feed('history.find', { sessionId, query: String }, result<FindResult>()),
  feed('history.timeline', { sessionId }, result<Timeline>()),
  /** The prompts after item `after`, and then new ones as they come. */
  feed('history.outline', { sessionId, after: Int }, result<readonly OutlinePrompt[]>()),
  feed('history.totals', { sessionId }, result<SessionTotals>()),
  /** What the turns that ended in each period used. A period is its start and its end, in epoch milliseconds. */
  call('history.usage', { periods: spans }, result<readonly UsageRow[]>()),
  feed('history.watchUsage', { periods: spans }, result<readonly UsageRow[]>()),
  /** The file, piece by piece. */
  feed('history.export', { sessionId, format: ExportFormat }, result<string>()),
  /** Gives the id of the new session. */
  call('history.importFile', { name: String, text: String }, result<string>()),
  /** Imports the sessions that an agent has of its own, in `cwd` or anywhere. */
  feed('history.importAgent', { agent: String, cwd: optional(String) }, result<ImportProgress>()),
)
