import { Effect } from 'effect'
import type { AgentInfo } from '../../common/agents.ts'
import { bundledAgents } from '../../common/bundled-agents.ts'
import { WeftError } from '../../common/errors.ts'
import type { AgentSettings, Settings, SettingsState } from '../../common/settings.ts'
import { type AcpProfile, profiles, resolveProfile } from '../kit/index.ts'
import { describeProblem } from '../settings/index.ts'

/** An agent as Weft's own lists and the settings describe it, whether or not its program is there. */
export interface AgentDefinition extends Pick<AgentInfo, 'id' | 'name' | 'kind' | 'description' | 'demo'> {
  readonly profile: AcpProfile
  readonly configured: AgentSettings
}

export const runsInWorker = ({ kind }: AgentDefinition): boolean => kind === 'bundled' || kind === 'own'

function define(id: string, configured: AgentSettings = {}): AgentDefinition {
  const known = profiles.find(({ agent }) => agent === id)
  if (known || configured.command) {
    const profile = known ?? resolveProfile({ agent: id, command: configured.command })
    return {
      id,
      name: configured.name ?? known?.name ?? id,
      kind: known ? 'known' : 'custom',
      description: known?.description,
      profile,
      configured,
    }
  }
  const bundled = bundledAgents.find((agent) => agent.id === id)
  return {
    id,
    name: configured.name ?? bundled?.name ?? id,
    kind: bundled ? 'bundled' : 'own',
    description: bundled?.description,
    demo: bundled?.demo,
    profile: resolveProfile({
      agent: id,
      command: process.execPath,
      askingModes: ['ask', 'plan'],
      unasked: [],
      verified: true,
    }),
    configured,
  }
}

export function catalogue({ agents = {} }: Settings): AgentDefinition[] {
  const configured = new Map(Object.entries(agents))
  const ids = [...bundledAgents.map(({ id }) => id), ...configured.keys(), ...profiles.map(({ agent }) => agent)]
  return [...new Set(ids)].map((id) => define(id, configured.get(id)))
}

export function findAgent(
  { settings, file, problems }: SettingsState,
  id: string,
): Effect.Effect<AgentDefinition, WeftError> {
  const all = catalogue(settings)
  const found = all.find((agent) => agent.id === id)
  if (found) return Effect.succeed(found)
  const usual = all.filter(({ kind, profile }) => kind !== 'known' || profile.verified).map((agent) => agent.id)
  const advice = problems[0]
    ? `It may be in the part of the settings that cannot be read: ${describeProblem(file, problems[0])}`
    : `Choose one of ${usual.join(', ')}, or add it under "agents" in ${file}.`
  return Effect.fail(new WeftError({ message: `There is no agent "${id}". ${advice}`, fix: 'agents' }))
}
