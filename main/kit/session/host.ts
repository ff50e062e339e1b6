import type { Context } from 'effect'
import type { AcpProfile } from '../profiles/profile.ts'
import type { AgentFeatures } from '../types/agent.ts'
import type { ConnectAgentOptions } from '../types/connection.ts'
import type { Link } from '../wire/link.ts'

/** What the sessions of one connection share. */
export interface SessionHost {
  readonly link: Link
  readonly profile: AcpProfile
  readonly features: AgentFeatures
  readonly options: ConnectAgentOptions
  /** The services that the caller's callbacks run with. */
  readonly context: Context.Context<never>
  /** The sessions with a turn that was given up on, and that the agent has not ended since. */
  readonly unsettled: Set<string>
}
