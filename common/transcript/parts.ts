import { Schema } from 'effect'
import { FileChange, Plan, PromptBlock, Refusal, ToolDetail, Usage } from './content.ts'

const { optional, Literal, Literals, String, Finite, Struct, Array, Union } = Schema

/** An update that is shown as it is. A later one of the same kind and id adds to the earlier one. */
export const TranscriptUpdate = Union([
  Struct({ kind: Literal('plan'), id: String, ...Plan.fields }),
  Struct({
    kind: Literal('notice'),
    severity: Literals(['info', 'warning', 'error']),
    title: String,
    description: optional(String),
    /** Another session that it is about. */
    sessionId: optional(String),
    refusal: optional(Refusal),
    /** An agent that takes the conversation over must hear of it. */
    inAccount: optional(Literal(true)),
  }),
  Struct({
    kind: Literal('compaction'),
    id: String,
    status: optional(String),
    summary: optional(String),
    error: optional(String),
  }),
  Struct({
    kind: Literal('subagent'),
    id: String,
    title: optional(String),
    description: optional(String),
    state: optional(String),
    /** What the sub-agent has said so far. */
    text: optional(String),
    thoughts: optional(String),
    /** Its latest plan, whole. */
    plan: optional(Plan),
    /** It is at work, and can be cancelled without the turn. */
    cancellable: optional(Schema.Boolean),
  }),
  /** The agent started a task, with this session. */
  Struct({ kind: Literal('task'), sessionId: String }),
  /** Content other than text in an answer, such as an image or audio. */
  Struct({ kind: Literal('content'), block: PromptBlock }),
  /** Something that this version does not understand, kept as the agent sent it. */
  Struct({ kind: Literal('unknown'), name: String, value: Schema.Any }),
])
export type TranscriptUpdate = typeof TranscriptUpdate.Type

const toolCall = { toolCallId: String, toolName: String, title: optional(String) }
const toolResult = {
  toolCallId: String,
  /** Left out when it equals the output reported so far. */
  output: optional(String),
  exitCode: optional(Finite),
  /** Results other than text, such as images. */
  content: optional(Array(PromptBlock)),
}

/** Why a turn failed. `fix` names the screen that can put it right. */
export const Failure = Struct({
  message: String,
  detail: optional(String),
  fix: optional(Literals(['agents', 'models'])),
  /** The causes that code acts on: a missing login, a usage limit, the network, another process that has the session, or an agent that waits for the choice to go without a sandbox. */
  kind: optional(Literals(['login', 'limit', 'network', 'elsewhere', 'no-sandbox'])),
  /** When the usage limit ends, in epoch milliseconds, if the agent said. */
  resetsAt: optional(Finite),
})
export type Failure = typeof Failure.Type

/** The parts that the kit makes of an agent's updates. */
export const AgentPart = Union([
  Struct({ type: Literal('text-start'), id: String }),
  Struct({ type: Literal('text-delta'), id: String, delta: String }),
  Struct({ type: Literal('text-end'), id: String }),
  Struct({ type: Literal('reasoning-start'), id: String }),
  Struct({ type: Literal('reasoning-delta'), id: String, delta: String }),
  Struct({ type: Literal('reasoning-end'), id: String }),
  Struct({ type: Literal('tool-input-start'), ...toolCall }),
  Struct({
    type: Literal('tool-input-available'),
    ...toolCall,
    input: optional(Schema.Any),
    detail: ToolDetail,
    /** The agent announced it while busy with another call, and has not started it. */
    queued: optional(Schema.Boolean),
  }),
  /** `output` is all of it so far. `delta` is its new end, when the rest has not changed. */
  Struct({ type: Literal('tool-output-partial'), toolCallId: String, output: String, delta: optional(String) }),
  Struct({ type: Literal('tool-output-available'), ...toolResult }),
  Struct({ type: Literal('tool-output-error'), ...toolResult, errorText: String, cancelled: optional(Schema.Boolean) }),
  Struct({ type: Literal('update'), update: TranscriptUpdate }),
  /** The reason is an ACP stop reason, or Weft's own `error`, `interrupted` or `stopped_by_rule`. */
  Struct({
    type: Literal('finish'),
    id: String,
    finishReason: String,
    usage: optional(Usage),
    failure: optional(Failure),
  }),
  /** Opens a turn. The kit makes one only when it streams an agent's replay. */
  Struct({
    type: Literal('prompt'),
    blocks: Array(PromptBlock),
    /** Set when Weft wrote the prompt, as to tell the agent why a call was rejected. */
    automatic: optional(Schema.Boolean),
    /** Set when it was sent into a running turn, and so opens none. */
    midTurn: optional(Schema.Boolean),
    /** What Weft told the agent ahead of the blocks, such as an account of the earlier conversation. */
    context: optional(String),
  }),
])
export type AgentPart = typeof AgentPart.Type

/** How a call fared with the policy. `flagged`: it ran without asking, and a rule would have denied it. */
export const Approval = Struct({
  state: Literals(['waiting', 'allowed', 'rejected', 'withdrawn', 'flagged']),
  by: optional(Literals(['policy', 'user'])),
  reason: String,
})
export type Approval = typeof Approval.Type

/** Everything that the journal holds: the agent's parts and Weft's own. */
export const Part = Union([
  ...AgentPart.members,
  Struct({ type: Literal('tool-output-delta'), toolCallId: String, delta: String }),
  Struct({ type: Literal('approval'), toolCallId: String, approval: Approval }),
  Struct({ type: Literal('changes'), files: Array(FileChange) }),
])
export type Part = typeof Part.Type
export type PartOf<Type extends Part['type']> = Extract<Part, { type: Type }>

/** A part in its place: `seq` counts a session's parts from 1, `item` its items from 0, and `at` is epoch milliseconds. */
export const Entry = Struct({ seq: Schema.Int, at: Schema.Int, item: Schema.Int, part: Part })
export type Entry = typeof Entry.Type
