import { existsSync, mkdirSync } from 'node:fs'
import { homedir } from 'node:os'
import { Context, Effect, Layer } from 'effect'
import { failureOf, WeftError } from '../../common/errors.ts'
import type { SessionRecord } from '../../common/sessions.ts'
import type { WorkerConfig, WorkerSession } from '../../common/worker-config.ts'
import { agentEnv, type SessionOptions } from '../kit/index.ts'
import { isStrandsAgent, workerConfig } from '../models/index.ts'
import { Approvals } from '../policy/index.ts'
import { projectSettings, Secrets, SettingsFile } from '../settings/index.ts'
import { DataFolder } from '../storage/data-folder.ts'
import { Installation } from '../storage/installation.ts'
import { type AgentDefinition, findAgent, runsInWorker } from './catalogue.ts'
import {
  ownerVariables,
  type ProcessPlan,
  TerminalEnvironment,
  type Variables,
  withoutModelKeys,
} from '../processes/index.ts'
import { explainFailure, incompleteEntry, type KitError, missingProgram } from './failures.ts'
import { McpLogins } from './mcp-logins/index.ts'
import { mcpServersFor } from './mcp-servers.ts'
import { expandVariables, inProjectIfMissing, programOf } from './program.ts'
import { ToolEndpoint } from './tool-endpoint.ts'

/** Where an agent works, and for which session. */
export type Place = Pick<SessionRecord, 'cwd' | 'project' | 'worktree'> & { readonly id?: string }

/** All that makes one process of an agent differ from another. */
export interface AgentPlan extends ProcessPlan {
  readonly cwd: string
  /** To write before it starts: contents by path. */
  readonly files?: Readonly<Record<string, string>>
  readonly meta?: { readonly weft: WorkerConfig }
}

export interface Launch {
  readonly agent: AgentDefinition
  readonly process: AgentPlan
  /** The part of its environment that comes from the settings and the rules, and not from the terminal. */
  readonly chosenEnv: Variables
  readonly session: Pick<SessionOptions, 'mcpServers' | 'systemPrompt' | 'meta'>
  /** Puts a failure of this agent into words for the user. Keys are blanked here, since tasks store the words. */
  readonly explain: (error: KitError | WeftError) => WeftError
}

const make = Effect.gen(function* () {
  const data = yield* DataFolder
  const settingsFile = yield* SettingsFile
  const forWorker = Context.pick(
    Secrets,
    SettingsFile,
    DataFolder,
  )(yield* Effect.context<Secrets | SettingsFile | DataFolder>())
  const terminal = yield* TerminalEnvironment
  const approvals = yield* Approvals
  const endpoint = yield* ToolEndpoint
  const mcpLogins = yield* McpLogins
  const { redactor } = yield* Secrets
  const { worker } = yield* Installation

  /** For work outside any session. A known agent gets an empty folder, so that no project's hooks run. */
  const nowhere = (agent: AgentDefinition): Place => {
    const folder = agent.configured.command ? process.cwd() : data.path('agents', '.empty')
    mkdirSync(folder, { recursive: true, mode: 0o700 })
    return { cwd: folder, project: folder }
  }

  const attempt = Effect.fnUntraced(function* (agent: AgentDefinition, given?: Place) {
    const { id, profile, configured } = agent
    const place = given ?? nowhere(agent)
    const { settings } = yield* settingsFile.current
    const variables = yield* terminal.withKeys(given?.cwd)
    const { rules, hiddenPaths } = yield* approvals.restrictions({ ...place, agent: id })
    const owner = { sessionId: place.id }
    const added = expandVariables(configured.env, variables)
    const offered = { ...withoutModelKeys(variables, settings), ...agentEnv(profile, variables), ...added }
    // A key that the settings name is the user's choice, and holds.
    const env = { ...(profile.preferLogin?.(offered) ?? offered), ...added } as Variables
    const ownTools = given && !agent.demo ? [yield* endpoint.server] : []
    const usersServers = yield* Effect.forEach(mcpServersFor(settings, id, variables, place.cwd), mcpLogins.route)
    const mcpServers = [...ownTools, ...usersServers]

    const explain: Launch['explain'] = (error) => new WeftError(redactor.data(failureOf(explainFailure(agent, error))))
    const launch = (plan: AgentPlan, session: Launch['session']): Launch => {
      const chosenEnv = { ...added, ...plan.env }
      const process = { ...plan, name: id, env: { ...env, ...chosenEnv } }
      return { agent, process, chosenEnv, session: { ...session, mcpServers }, explain }
    }

    if (runsInWorker(agent)) {
      if (!isStrandsAgent(id, settings)) return yield* incompleteEntry(agent)
      const weft = yield* Effect.provideContext(workerConfig(id, { ...variables, ...added }, hiddenPaths), forWorker)
      // The worker serves every session and folder, so it is its commands that have an owner and a boundary.
      const commands = { prefix: [], env: ownerVariables(owner) }
      const session: WorkerSession = { commands, check: projectSettings(settings, place.project).check }
      const program = { command: process.execPath, args: [worker], env: { ELECTRON_RUN_AS_NODE: '1' } }
      return launch({ purpose: 'worker', ...program, cwd: homedir(), meta: { weft } }, { meta: { weft: session } })
    }

    // A relative command is the project's own. A worktree's copy of it could have been changed by the agent.
    const { starter, args } = programOf(agent, data, env, existsSync(place.project) ? place.project : place.cwd)
    if (!starter) return undefined
    // A boundary opens only folders that exist when it is drawn, which is before the files are written.
    const dir = data.path('agents', '.launch')
    mkdirSync(dir, { recursive: true, mode: 0o700 })
    const options = profile.launchOptions({
      rules,
      mcpServers,
      cwd: place.cwd,
      env,
      dir,
    })
    return launch(
      {
        purpose: 'agent',
        owner,
        cwd: place.cwd,
        command: starter.command,
        args: [...starter.args, ...args.map((word) => inProjectIfMissing(word, place)), ...options.args],
        env: { ...starter.env, ...options.env },
        files: options.files,
      },
      { systemPrompt: configured.systemPrompt, meta: options.sessionMeta },
    )
  })

  const find = (id: string): Effect.Effect<AgentDefinition, WeftError> =>
    Effect.flatMap(settingsFile.current, (state) => findAgent(state, id))

  const plan = Effect.fnUntraced(function* (id: string, place?: Place) {
    const agent = yield* find(id)
    if (place && !existsSync(place.cwd)) {
      const message = `The folder ${place.cwd} no longer exists. Restore it, or start a session in another folder.`
      return yield* new WeftError({ message })
    }
    // The user may have installed the agent, and changed an rc file, since the environment was read.
    const launch = (yield* attempt(agent, place)) ?? (yield* Effect.andThen(terminal.reload, attempt(agent, place)))
    return launch ?? (yield* missingProgram(agent))
  })

  return Launcher.of({ find, plan })
})

/** Works out how an agent is started, from the settings, the policy and the terminal's environment as they are now. */
export class Launcher extends Context.Service<
  Launcher,
  {
    find(agent: string): Effect.Effect<AgentDefinition, WeftError>
    plan(agent: string, place?: Place): Effect.Effect<Launch, WeftError>
  }
>()('weft/Launcher') {
  static readonly layer = Layer.effect(Launcher, make)
}
