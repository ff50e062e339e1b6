import { Predicate, Schema } from 'effect'
import { Rule, type Preset, type RuleEffect } from './rules.ts'
import type { Reach } from './sandbox.ts'
import type { ToolDetail } from './transcript/index.ts'

/** A tool call, as the policy sees it. */
export interface ToolRequest {
  readonly name: string
  readonly title?: string
  readonly input?: unknown
  readonly detail: ToolDetail
  /** Its command is to run outside the sandbox. */
  readonly outside?: boolean
}

/** The name of the request that stands for a connection which a confined program makes. */
export const CONNECT = 'weft:connect'

/** The MCP server that Weft offers to every session, and its tool for leaving the sandbox. */
export const WEFT_SERVER = 'weft'
export const OUTSIDE_TOOL = 'run_outside_sandbox'

/** The tool by which one agent gives another a task, and its input. */
export const START_TASK_TOOL = 'start_task'
export const TaskOrder = Schema.Struct({
  agent: Schema.String,
  prompt: Schema.String,
  model: Schema.optionalKey(Schema.String),
})
export type TaskOrder = typeof TaskOrder.Type

/** Where a part of a command line starts and ends. */
export type Span = readonly [start: number, end: number]

/** How one thing that a request does was judged. */
export interface Finding {
  readonly effect: RuleEffect
  readonly reason: string
  readonly rule?: Rule
  readonly span?: Span
}

/** The strictest finding, and all of them. */
export interface Verdict extends Omit<Finding, 'span'> {
  readonly findings: readonly Finding[]
}

/** A request that waits for the user. */
export interface PendingRequest extends ToolRequest {
  readonly id: string
  readonly at: number
  readonly sessionId: string
  readonly agent: string
  readonly cwd: string
  readonly project: string
  /** The call's place in the transcript. */
  readonly item: number
  readonly verdict: Verdict
  /** The narrowest rules that together would allow it. None when no rule can. */
  readonly proposed: readonly Rule[]
}

export const UserAnswer = Schema.Union([
  Schema.Struct({
    allow: Schema.Literal(true),
    /** Rules to keep, for this session or in the settings. */
    remember: Schema.optional(
      Schema.Struct({ scope: Schema.Literals(['session', 'always']), rules: Schema.Array(Rule) }),
    ),
  }),
  Schema.Struct({ allow: Schema.Literal(false), note: Schema.optional(Schema.String) }),
])
export type UserAnswer = typeof UserAnswer.Type

/** `unanswered`: it still waits, or Weft quit first. `unasked` and `flagged` calls ran without asking. */
export const Outcome = Schema.Literals(['allowed', 'rejected', 'withdrawn', 'unanswered', 'unasked', 'flagged'])
export type Outcome = typeof Outcome.Type

export interface AuditEntry {
  readonly id: number
  readonly at: number
  readonly sessionId: string
  readonly item: number
  readonly agent: string
  readonly cwd: string
  readonly project: string
  readonly preset: Preset
  readonly tool: string
  readonly kind: ToolDetail['kind']
  /** The command, the paths or the URL. */
  readonly subject: string
  /** What the policy said. */
  readonly effect: RuleEffect
  readonly reason: string
  readonly rule?: Rule
  readonly outcome: Outcome
  readonly by?: 'policy' | 'user'
  readonly note?: string
}

export const AuditFilter = Schema.Struct({
  text: Schema.optional(Schema.String),
  agent: Schema.optional(Schema.String),
  project: Schema.optional(Schema.String),
  sessionId: Schema.optional(Schema.String),
  outcome: Schema.optional(Outcome),
  by: Schema.optional(Schema.Literals(['policy', 'user'])),
})
export type AuditFilter = typeof AuditFilter.Type

/** What a rule would have changed. `changes` holds the latest few of them. */
export interface Preview {
  /** Set when the rule allows far more than it seems to. */
  readonly warning?: string
  readonly examined: number
  readonly counts: Readonly<Record<RuleEffect, number>>
  readonly changes: readonly { readonly entry: AuditEntry; readonly effect: RuleEffect }[]
}

export interface Suggestion {
  readonly rule: Rule
  readonly approvals: number
}

export interface SessionGrant {
  readonly id: number
  readonly sessionId: string
  readonly sessionTitle: string
  readonly rule: Rule
}

/**
 * How far a deny or ask rule holds for an agent. `enforced`: it holds for scripts too. `checked`: every request is judged by
 * it, but what a script does is no request. `logged`: the agent does not always ask, and such calls are only flagged.
 */
export interface Enforcement {
  readonly agent: string
  readonly name: string
  readonly level: 'enforced' | 'checked' | 'logged'
  readonly why: string
}

/** A session's preset, and the kind of sandbox that it has. */
export interface Standing {
  /** A default `auto` gives way to `edit` where there is no sandbox. */
  readonly preset: Preset
  readonly level: Reach['level']
}

/** Whether something that the sandbox refused can be opened, and by which rule. */
export type Opening = { readonly state: 'open' | 'denied' } | { readonly state: 'closed'; readonly rule: Rule }

/** A file in which an agent keeps permissions of its own, which it uses without asking Weft. */
export interface AgentGrants {
  readonly file: string
  readonly grants: readonly string[]
}

export const Probe = Schema.Struct({ type: Schema.Literals(['command', 'read', 'edit', 'fetch']), text: Schema.String })
export type Probe = typeof Probe.Type

/** The command, the URL, or the paths of a request, with the pattern of a search. `tool` describes one that has none of these. */
export function subjectOf(
  { name, title, input, detail: { kind, command, url, locations = [], diffs = [] } }: ToolRequest,
  tool = title || name,
): string {
  const paths = [...new Set([...diffs, ...locations].map(({ path }) => path))].join('\n')
  if (name === CONNECT && url) return url.replace(/^https?:\/\/|:(80|443)$/g, '')
  const pattern = kind === 'search' && Predicate.hasProperty(input, 'pattern') && input.pattern
  if (typeof pattern === 'string' && !command) return paths ? `${pattern} in ${paths}` : pattern
  return command || url || paths || tool
}
