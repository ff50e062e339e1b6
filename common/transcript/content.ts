import { Schema } from 'effect'

const { optional, Literal, String, Finite, Struct, Array } = Schema

/** One block of a prompt, or of content that an agent sends, in ACP's shapes. */
export const PromptBlock = Schema.Union([
  Struct({ type: Literal('text'), text: String }),
  Struct({ type: Literal('image'), data: String, mimeType: String, uri: optional(String) }),
  /** ACP's audio has no `uri`. Here it names an attached file, and is not sent. */
  Struct({ type: Literal('audio'), data: String, mimeType: String, uri: optional(String) }),
  Struct({
    type: Literal('resource_link'),
    uri: String,
    name: String,
    title: optional(String),
    description: optional(String),
    mimeType: optional(String),
    size: optional(Finite),
  }),
  Struct({
    type: Literal('resource'),
    resource: Schema.Union([
      Struct({ uri: String, text: String, mimeType: optional(String) }),
      Struct({ uri: String, blob: String, mimeType: optional(String) }),
    ]),
  }),
])
export type PromptBlock = typeof PromptBlock.Type

export const textOf = (blocks: readonly PromptBlock[]): string =>
  blocks.flatMap((block) => (block.type === 'text' ? [block.text] : [])).join('\n')

/** An audio type that is safe to put in a `data:` address, without any codec after it. */
export const audioTypeOf = (mimeType: string): string | undefined => /^audio\/[\w.+-]+(?=;|$)/.exec(mimeType)?.[0]

export const ToolKind = Schema.Literals([
  'read',
  'edit',
  'delete',
  'move',
  'search',
  'execute',
  'think',
  'fetch',
  'switch_mode',
  'other',
])
export type ToolKind = typeof ToolKind.Type

/** `oldText` is null for a new file. Either side may be a fragment of the file. */
export const FileDiff = Struct({ path: String, oldText: Schema.NullOr(String), newText: String })
export type FileDiff = typeof FileDiff.Type

/** What a tool call does, in the same terms for every agent. The window shows it and the policy judges it. */
export const ToolDetail = Struct({
  kind: ToolKind,
  command: optional(String),
  /** Set when the call runs several lines, each in a shell of its own. `command` then has them all, for display. */
  commands: optional(Array(String)),
  /** The folder that the command runs in, when the call names one. */
  cwd: optional(String),
  url: optional(String),
  locations: optional(Array(Struct({ path: String, line: optional(Finite) }))),
  diffs: optional(Array(FileDiff)),
  /** Set when the tool is known to be an MCP server's. */
  mcp: optional(Struct({ server: String, tool: String })),
})
export type ToolDetail = typeof ToolDetail.Type

/** What the sandbox kept from a command, as far as its output tells. A host has its port, unless that is 80 or 443. */
export const Refusal = Schema.Union([
  Struct({ type: Schema.Literals(['read', 'write']), path: String }),
  Struct({ type: Literal('host'), host: String }),
])
export type Refusal = typeof Refusal.Type

export const PlanPriority = Schema.Literals(['high', 'medium', 'low'])

export const PlanEntry = Struct({
  content: String,
  status: Schema.Literals(['pending', 'in_progress', 'completed']),
  priority: optional(PlanPriority),
})
export type PlanEntry = typeof PlanEntry.Type

/** `path` is the file that holds a Markdown plan, or empty. */
export const Plan = Struct({
  entries: optional(Array(PlanEntry)),
  markdown: optional(String),
  path: optional(String),
  removed: optional(Schema.Boolean),
})
export type Plan = typeof Plan.Type

/** The priority to show beside each entry. Many agents give every entry the same, which says nothing. */
export function shownPriorities(entries: readonly PlanEntry[]): (string | undefined)[] {
  const priorities = entries.map(({ priority = 'medium' }) => priority)
  const differ = new Set(priorities).size > 1
  return priorities.map((priority) => (differ && priority !== 'medium' ? `${priority} priority` : undefined))
}

/** The tokens of one turn. */
export const Usage = Struct({
  inputTokens: optional(Finite),
  outputTokens: optional(Finite),
  totalTokens: optional(Finite),
  reasoningTokens: optional(Finite),
  cachedInputTokens: optional(Finite),
})
export type Usage = typeof Usage.Type

export const Cost = Struct({ amount: Finite, currency: String })
export type Cost = typeof Cost.Type

/** A file that really changed on disk. `from` is its earlier name. */
export const FileChange = Struct({
  path: String,
  status: Schema.Literals(['added', 'modified', 'deleted', 'renamed']),
  from: optional(String),
  added: Finite,
  removed: Finite,
  binary: optional(Schema.Boolean),
  patch: optional(String),
})
export type FileChange = typeof FileChange.Type
