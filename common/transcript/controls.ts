import type { Cost } from './content.ts'

export interface SlashCommand {
  readonly name: string
  readonly description: string
  readonly hint?: string
}

export interface Choice {
  readonly value: string
  readonly name: string
  readonly description?: string
}

/** A mode, a model or any other setting of a session, however the agent offers it. */
export type ConfigOption = {
  readonly id: string
  readonly name: string
  readonly description?: string
  /** ACP's categories: `mode`, `model`, `thought_level` and others. */
  readonly category?: string
} & (
  | { readonly type: 'select'; readonly value: string; readonly choices: readonly Choice[] }
  | { readonly type: 'boolean'; readonly value: boolean }
)

/** What an agent says about a session apart from its transcript. A newer value replaces the older one. */
export interface SessionControls {
  readonly title?: string
  readonly commands?: readonly SlashCommand[]
  readonly options?: readonly ConfigOption[]
  /** Tokens in the context window, its size, and the session's cost so far. */
  readonly context?: { readonly used: number; readonly size: number; readonly cost?: Cost }
}
