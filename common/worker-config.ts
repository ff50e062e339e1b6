import type { AgentSettings, ModelSettings } from './settings.ts'

export type WorkerModel = ModelSettings & { readonly apiKey?: string }

/** What the bundled worker needs. It arrives as `_meta.weft` of `initialize`, so that keys stay out of its environment. */
export interface WorkerConfig {
  /** `coder`, `reviewer`, `tour`, or the id of the user's own agent. */
  readonly agent: Pick<AgentSettings, 'systemPrompt' | 'model' | 'tools'> & { readonly id: string }
  readonly models: Readonly<Record<string, WorkerModel>>
  readonly defaultModel?: string
  /** Where the agent keeps its conversations, each in a folder named by the agent's session id. */
  readonly storeDir: string
  /** Where the tour keeps its sample project, whatever folder a session names. Inside `storeDir` when left out. */
  readonly tourFolder?: string
  /** Globs for the files that the search tools skip, relative to a session's folder unless absolute. */
  readonly hiddenPaths: readonly string[]
}
