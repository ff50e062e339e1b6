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

/** What Weft says of one session, as `_meta.weft` of the request that opens it. Other clients say nothing. */
export interface WorkerSession {
  /** How the session's programs start. */
  readonly commands?: {
    readonly prefix: readonly string[]
    readonly env: Readonly<Record<string, string>>
    /** Set if the prefix is a sandbox. One that `confines` limits writes and the network too, and has its own `temp`. */
    readonly sandbox?: { readonly confines: boolean; readonly temp?: string }
  }
  /** The command that checks the project. */
  readonly check?: string
}
