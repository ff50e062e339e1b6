import { mkdirSync } from 'node:fs'
import { homedir } from 'node:os'
import { Effect, Exit, Scope } from 'effect'
import { failureOf, WeftError } from '../../common/errors.ts'
import type { SessionRecord } from '../../common/sessions.ts'
import { agentEnv, type PermissionCallback, profiles, type SandboxNeeds } from '../kit/index.ts'
import { smallText } from '../policy/index.ts'
import { ownerVariables } from '../processes/index.ts'
import { addressesIn, type AgentToEnclose, configuredIn, type Enclosure, Sandbox, secure } from '../sandbox/index.ts'
import { runsInWorker } from './catalogue.ts'
import type { KitError } from './failures.ts'
import type { Launch } from './launcher.ts'

const NO_NEEDS: SandboxNeeds = { folders: [], shared: [], settings: [], hosts: [] }

function needsOf({ agent, process: { command, args, env } }: Launch): SandboxNeeds {
  // The user may run a known agent under an id of their own, and it still has to find its login.
  const names = [command, ...args].flatMap((word) => word.split(/[\\/@]/))
  const runs = profiles.find((profile) => profile.sandbox && names.includes(profile.command))
  return (agent.profile.sandbox ?? runs?.sandbox)?.(env, env.HOME ?? homedir()) ?? NO_NEEDS
}

function describe(launch: Launch): AgentToEnclose {
  const { agent, process, chosenEnv, session } = launch
  const servers = session.mcpServers ?? []
  const programs = servers.flatMap((server) => ('command' in server ? [server.command, ...server.args] : []))
  const common = { name: agent.name, env: process.env, words: [process.command, ...process.args, ...programs] }
  // The worker itself talks to the model and to servers with an address.
  if (runsInWorker(agent)) return { ...common, trusted: [] }

  const needs = needsOf(launch)
  const variables = Object.entries({ ...agentEnv(agent.profile, process.env), ...chosenEnv })
  const settings = [...variables.map((pair) => pair.join('=')), ...needs.settings.map(smallText)]
  const trusted = [
    ...needs.hosts.map(secure),
    ...settings.flatMap((text) => configuredIn(text)),
    ...servers.flatMap((server) => ('url' in server ? addressesIn(server.url) : [])),
  ]
  return { ...common, needs, trusted, grantFiles: agent.profile.grantFiles }
}

function inside(launch: Launch, { process, commands }: Enclosure, sessionId: string): Launch {
  if (!runsInWorker(launch.agent)) {
    const env = { ...launch.process.env, ...process.env }
    return { ...launch, process: { ...launch.process, env, boundary: process.boundary } }
  }
  const given = launch.session.meta?.weft as object | undefined
  const meta = { weft: { ...given, commands: { ...commands, env: ownerVariables({ sessionId }) } } }
  return { ...launch, session: { ...launch.session, meta } }
}

export interface Confinement extends Pick<Enclosure, 'confirm' | 'endTurn'> {
  readonly launch: Launch
  /** The session would now get another sandbox. */
  readonly outdated: Effect.Effect<boolean, WeftError>
  /** Brings the sandbox up to date before each call that is allowed. */
  guard(onPermission: PermissionCallback | undefined): PermissionCallback
  /** Where the sandbox may have kept the agent from starting, adds that to the error, with what to do. */
  withSandboxHint(error: KitError | WeftError, explained: WeftError): WeftError
  /** Frees what the sandbox holds, once the agent has ended. */
  readonly release: Effect.Effect<void>
}

/** Puts a session's agent, or a bundled agent's commands, in the session's sandbox. */
export const confineSession = Effect.fnUntraced(function* (record: SessionRecord, launch: Launch) {
  const scope = yield* Scope.fork(yield* Effect.scope)
  // The tour works in its sample project, whatever folder its session names.
  const sample = launch.agent.demo ? launch.process.meta?.weft.tourFolder : undefined
  if (sample) mkdirSync(sample, { recursive: true })
  const session = sample ? { ...record, cwd: sample, project: sample, worktree: undefined } : record
  const { enclosure, changed } = yield* Scope.provide((yield* Sandbox).enclose(session, describe(launch)), scope)

  return {
    launch: enclosure ? inside(launch, enclosure, record.id) : launch,
    outdated: Effect.flatMap(changed, (other) => (other || !enclosure ? Effect.succeed(other) : enclosure.outdated)),
    guard: (onPermission) =>
      Effect.fnUntraced(function* (request) {
        const decision = onPermission && (yield* onPermission(request))
        const allowed = decision && 'optionId' in decision && decision.optionId === request.allowOptionId
        // If the sandbox is out of date, the request gets no answer. The agent is restarted, which withdraws it.
        return allowed && enclosure && !(yield* enclosure.admit(request.toolCall.detail))
          ? yield* Effect.never
          : decision
      }),
    withSandboxHint(error, explained) {
      if (!enclosure || runsInWorker(launch.agent) || error._tag === 'WeftError') return explained
      const { message, detail = '' } = explained
      const signs = /bwrap:|nsenter:|sandbox-exec:|EROFS|EACCES|EPERM|read-only file|not permitted|permission denied/i
      if (enclosure.reach().level === 'hides' && !signs.test(message + detail)) return explained
      const advice = `The sandbox may have kept it from starting. Try the preset edit, or set "sandbox" to "off" for "${record.agent}" under "agents" in the settings.`
      return new WeftError({ ...failureOf(explained), message: `${message} ${advice}` })
    },
    confirm: enclosure?.confirm ?? Effect.succeed(true),
    endTurn: enclosure?.endTurn ?? Effect.void,
    release: Scope.close(scope, Exit.void),
  } satisfies Confinement
})
