import { Schema } from 'effect'
import { RpcGroup } from 'effect/rpc'
import {
  type AgentGrants,
  type AuditEntry,
  AuditFilter,
  type Enforcement,
  type Opening,
  type PendingRequest,
  type Preview,
  Probe,
  type SessionGrant,
  type Standing,
  type Suggestion,
  UserAnswer,
  type Verdict,
} from '../approvals.ts'
import { Preset, Rule } from '../rules.ts'
import type { Reach } from '../sandbox.ts'
import { Refusal } from '../transcript/index.ts'
import { call, feed, nothing, result } from './declare.ts'

const { String, Int, Boolean, optional } = Schema
const sessionId = String

export const PolicyContract = RpcGroup.make(
  /** The waiting requests of all sessions, oldest first. */
  feed('policy.pending', {}, result<readonly PendingRequest[]>()),
  call('policy.answer', { requestId: String, answer: UserAnswer }, nothing),
  call(
    'policy.check',
    { probe: Probe, cwd: String, agent: optional(String), preset: optional(Preset) },
    result<Verdict>(),
  ),
  /** Adds `rule`, removes `replaces`, or puts one in the place of the other. */
  call('policy.saveRule', { rule: optional(Rule), replaces: optional(Rule) }, nothing),
  /** Puts a removed rule back where it was in the file, with its comments. */
  call('policy.restoreRule', { rule: Rule }, nothing),
  call('policy.preview', { rules: Schema.Array(Rule), replaces: optional(Rule) }, result<Preview>()),
  call('policy.suggestions', {}, result<readonly Suggestion[]>()),
  /** For each of the rules, the agents that it applies to. None for an allow rule. */
  call('policy.enforcement', { rules: Schema.Array(Rule) }, result<readonly (readonly Enforcement[])[]>()),
  feed('policy.grants', {}, result<readonly SessionGrant[]>()),
  call('policy.standing', { sessionId }, result<Standing>()),
  /** What the session can touch. Its hosts include those that rules allow. */
  call('policy.reach', { sessionId }, result<Reach>()),
  call('policy.opening', { sessionId, refusal: Refusal }, result<Opening>()),
  call('policy.grant', { sessionId, rule: Rule }, nothing),
  call('policy.revoke', { grantId: Int }, nothing),
  /** The starter rules for a session's project. None once they have been offered. */
  call('policy.starterRules', { sessionId }, result<readonly Rule[]>()),
  call('policy.answerStarterRules', { sessionId, accept: Boolean }, nothing),
  call('policy.agentGrants', { sessionId }, result<readonly AgentGrants[]>()),
  /** The latest `count` entries that match, newest first, again after each change. */
  feed('policy.log', { filter: AuditFilter, count: Int }, result<readonly AuditEntry[]>()),
  /** Every entry that matches, newest first, in batches. */
  feed('policy.exportLog', { filter: AuditFilter }, result<readonly AuditEntry[]>()),
  /** A rule that would have denied a logged call. */
  call('policy.denyRule', { entryId: Int }, result<Rule>()),
)
