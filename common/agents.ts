/**
 * `found`: the program is there, but has not been started to see whether it works.
 * `needs-model`: a bundled agent or one of the user's own has no model to run on.
 */
export type AgentStatus = 'ready' | 'found' | 'missing' | 'needs-login' | 'needs-model' | 'failed'

export interface LoginMethod {
  readonly id: string
  readonly name: string
  readonly description?: string
  /** The agent asks its questions in a terminal. */
  readonly terminal: boolean
}

export interface AgentInfo {
  readonly id: string
  readonly name: string
  /** `own` is the user's Strands agent, `known` has a profile, and `custom` is any other command. */
  readonly kind: 'bundled' | 'own' | 'known' | 'custom'
  readonly description?: string
  /** It follows a script, in a sample project of its own, and needs no model. */
  readonly demo?: boolean
  /** False for a profile that was written from its vendor's documents and has never been run. */
  readonly verified: boolean
  /** The mode in which it asks and leaves the decisions to Weft. */
  readonly usualMode?: string
  readonly status: AgentStatus
  /** Why it is not ready, and what to do. */
  readonly problem?: string
  readonly detail?: string
  /** The command line that starts it. */
  readonly command?: string
  readonly version?: string
  readonly account?: string
  readonly logins: readonly LoginMethod[]
  /** It is logged in, and offers to log out. */
  readonly canLogOut?: boolean
  readonly loginHint?: string
  /** The settings name its command. */
  readonly configured: boolean
  /** The npm package that Weft can install for it. */
  readonly package?: string
  /** Its vendor's own command line is here, so installing `package` is all that it needs. */
  readonly lacksAdapter?: boolean
  /** It runs from a copy that Weft installed. */
  readonly installed: boolean
}

export interface TrafficLine {
  readonly seq: number
  readonly at: number
  /** `status` is Weft's own note that the process started or ended. */
  readonly channel: 'sent' | 'received' | 'stderr' | 'status'
  readonly text: string
  /** How many characters were cut from the end of `text`. */
  readonly cut: number
}

export interface TrafficUpdate {
  /** Lines before this one are no longer kept. */
  readonly first: number
  readonly lines: readonly TrafficLine[]
}
