import { AgentKitError } from '../errors.ts'
import type { Env } from '../types/agent.ts'
import { defined } from '../wire/json.ts'
import { claude } from './claude.ts'
import { codex } from './codex.ts'
import { copilot } from './copilot.ts'
import { gemini } from './gemini.ts'
import { generic } from './generic.ts'
import { opencode } from './opencode.ts'
import type { AcpProfile, Provider } from './profile.ts'
import { qwen } from './qwen.ts'
import { unverifiedBeside } from './unverified.ts'

const verified = [claude, codex, gemini, qwen, opencode, copilot]

export const profiles: readonly AcpProfile[] = [...verified, ...unverifiedBeside(verified)]

/** The built-in profile of the provider's agent, or else the generic one, with the provider's fields over it. */
export function resolveProfile(provider: Provider): AcpProfile {
  const { agent, command } = provider
  const known = profiles.find((profile) => profile.agent === agent)
  if (known) return { ...known, ...defined(provider) }
  if (command) return { ...generic, name: agent, command, ...defined(provider) }
  throw new AgentKitError(`There is no profile for the agent "${agent}". Give its command in "providers".`)
}

function matches(pattern: string, name: string): boolean {
  const star = pattern.indexOf('*')
  if (star < 0) return name === pattern
  return (
    name.length >= pattern.length - 1 &&
    name.startsWith(pattern.slice(0, star)) &&
    name.endsWith(pattern.slice(star + 1))
  )
}

/** The variables of `source` that the profile lists, for a caller that builds the agent's environment from its own. */
export function agentEnv(profile: Pick<AcpProfile, 'env'>, source: Env): Record<string, string> {
  const listed = (entry: [string, string | undefined]): entry is [string, string] =>
    entry[1] !== undefined && profile.env.some((pattern) => matches(pattern, entry[0]))
  return Object.fromEntries(Object.entries(source).filter(listed))
}
