import { Context, Effect, Equal, Layer, Stream, SubscriptionRef } from 'effect'
import type { AgentInfo } from '../../common/agents.ts'
import type { Settings } from '../../common/settings.ts'
import { type AuthMethodInfo, commandLine } from '../kit/index.ts'
import { availableModels, isStrandsAgent } from '../models/index.ts'
import { SettingsFile } from '../settings/index.ts'
import { DataFolder } from '../storage/data-folder.ts'
import { type AgentDefinition, catalogue, runsInWorker } from './catalogue.ts'
import { TerminalEnvironment, type Variables } from '../processes/index.ts'
import { incompleteEntry, missingProgram } from './failures.ts'
import { expandVariables, findProgram, programOf } from './program.ts'

/** What was seen when the agent last ran. */
export interface Sighting extends Pick<
  AgentInfo,
  'status' | 'problem' | 'detail' | 'version' | 'account' | 'canLogOut'
> {
  readonly authMethods: readonly AuthMethodInfo[]
}

type Facts = Partial<AgentInfo> & Pick<AgentInfo, 'status'>

function workerFacts(agent: AgentDefinition, settings: Settings, keys: Variables): Facts {
  if (!isStrandsAgent(agent.id, settings)) return { status: 'failed', problem: incompleteEntry(agent).message }
  if (agent.demo) return { status: 'ready' }
  const env = { ...keys, ...expandVariables(agent.configured.env, keys) }
  const models = availableModels(settings, env).map(([name]) => name)
  const name = agent.configured.model ?? settings.defaultModel ?? models[0]
  if (name !== undefined && models.includes(name)) return { status: 'ready' }
  const problem = name === undefined ? 'It has no model yet.' : `There is no model named "${name}".`
  return { status: 'needs-model', problem: `${problem} Add one in Settings > Models.` }
}

const make = Effect.gen(function* () {
  const data = yield* DataFolder
  const settingsFile = yield* SettingsFile
  const terminal = yield* TerminalEnvironment
  const sightings = new Map<string, Sighting & Pick<AgentDefinition, 'configured'>>()
  const revision = yield* SubscriptionRef.make(0)
  const refresh = SubscriptionRef.update(revision, (count) => count + 1)

  function programFacts(agent: AgentDefinition, variables: Variables): Facts {
    const env = { ...variables, ...expandVariables(agent.configured.env, variables) }
    const { command, args, starter, installed } = programOf(agent, data, env, process.cwd())
    const configured = agent.configured.command !== undefined
    const { npm, login } = agent.profile
    const facts = {
      command: commandLine([command, ...args]),
      installed,
      configured,
      package: configured ? undefined : npm?.package,
      loginHint: login?.hint,
    }
    if (!starter) {
      const vendors = facts.package && login?.command?.[0]
      const lacksAdapter = vendors && findProgram(vendors, env, process.cwd()) ? true : undefined
      return { ...facts, status: 'missing', problem: missingProgram(agent).message, lacksAdapter }
    }
    const sighting = sightings.get(agent.id)
    if (!sighting || !Equal.equals(sighting.configured, agent.configured)) return { ...facts, status: 'found' }
    const { status, problem, detail, version, account, canLogOut, authMethods } = sighting
    const logins = authMethods.map(({ id, name, description, terminal }) => ({
      id,
      name,
      description,
      terminal: !!terminal,
    }))
    return { ...facts, status, problem, detail, version, account, canLogOut, logins }
  }

  const list = Effect.gen(function* () {
    const { settings } = yield* settingsFile.current
    const variables = yield* terminal.withKeys()
    return catalogue(settings).map((agent): AgentInfo => {
      const { id, name, kind, description, demo, profile } = agent
      const facts = runsInWorker(agent) ? workerFacts(agent, settings, variables) : programFacts(agent, variables)
      const verified = kind !== 'known' || profile.verified
      return {
        id,
        name,
        kind,
        description,
        demo,
        verified,
        usualMode: profile.askingModes[0],
        logins: [],
        installed: false,
        configured: false,
        ...facts,
      }
    })
  })

  return Statuses.of({
    list,
    changes: Stream.merge(settingsFile.changes, SubscriptionRef.changes(revision)).pipe(
      Stream.mapEffect(() => list),
      Stream.changes,
    ),
    note: ({ id, configured }, sighting) =>
      Effect.suspend(() => {
        if (sighting) sightings.set(id, { ...sighting, configured })
        else sightings.delete(id)
        return refresh
      }),
    statusOf: (id) => sightings.get(id)?.status,
    refresh,
  })
})

/** Whether each agent can be used, as far as that is known without starting it. */
export class Statuses extends Context.Service<
  Statuses,
  {
    readonly list: Effect.Effect<readonly AgentInfo[]>
    readonly changes: Stream.Stream<readonly AgentInfo[]>
    /** Keeps what was seen until the agent's settings change, or forgets it. */
    note(agent: AgentDefinition, sighting: Sighting | undefined): Effect.Effect<void>
    statusOf(agent: string): AgentInfo['status'] | undefined
    /** Looks for the programs again. */
    readonly refresh: Effect.Effect<void>
  }
>()('weft/Statuses') {
  static readonly layer = Layer.effect(Statuses, make)
}
