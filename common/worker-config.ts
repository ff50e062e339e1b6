import type { AgentSettings, ModelSettings } from './settings.ts'

/** What the bundled worker needs. It arrives as `_meta.weft` of `initialize`, so that keys stay out of its environment. */
export interface WorkerConfig {
  /** `coder`, `reviewer`, `tour`, or the id of the user's own agent. */
  readonly agent: Pick<AgentSettings, 'systemPrompt' | 'model' | 'tools'> & { readonly id: string }
  readonly models: Readonly<Record<string, ModelSettings & { readonly apiKey?: string }>>
  readonly defaultModel?: string
  /** Where the agent keeps its conversations. */
  readonly storeDir: string
  /** Globs for the files that the search tools skip, relative to a session's folder unless absolute. */
  readonly hiddenPaths: readonly string[]
}
