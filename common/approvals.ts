import { Schema } from 'effect'
import { Rule, type Preset, type RuleEffect } from './rules.ts'
import type { ToolDetail } from './transcript/index.ts'

/** A tool call, as the policy sees it. */
export interface ToolRequest {
  readonly name: string
  readonly title?: string
  readonly input?: unknown
  readonly detail: ToolDetail
}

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
