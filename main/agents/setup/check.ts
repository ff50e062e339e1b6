import { Effect } from 'effect'
import type { WeftError } from '../../../common/errors.ts'
import { type AgentProbe, probeConnection } from '../../kit/index.ts'
import { type AgentDefinition, runsInWorker } from '../catalogue.ts'
import { Connector } from '../connector.ts'
import { explainFailure, type KitError, loginAdvice } from '../failures.ts'
import { Launcher } from '../launcher.ts'
import { type Sighting, Statuses } from '../statuses.ts'

/** An agent takes up to 500 MB as it starts. */
export const CHECKS_AT_ONCE = 3

function sightingOf(agent: AgentDefinition, probe: AgentProbe): Sighting {
  const { status, message, stderr, agentInfo, account, authMethods, features } = probe
  const problem = status === 'needs-login' ? loginAdvice(agent) : message
  const canLogOut = status === 'ready' && features?.logout
  return { status, problem, detail: stderr || undefined, version: agentInfo?.version, account, authMethods, canLogOut }
}

function failureOf(agent: AgentDefinition, error: KitError | WeftError): Sighting {
  const { message, detail } = explainFailure(agent, error)
  return { status: 'failed', problem: message, detail, authMethods: [] }
}

/** Starts an agent in a process of its own to see whether it could take a prompt, and notes the result. */
export const checkAgent = Effect.fnUntraced(function* (id: string) {
  const launcher = yield* Launcher
  const connector = yield* Connector
  const statuses = yield* Statuses
  const agent = yield* launcher.find(id)
  if (runsInWorker(agent)) return yield* statuses.refresh

  // Noted before the scope closes, as some agents take seconds to exit.
  yield* launcher.plan(id).pipe(
    Effect.flatMap((launch) => connector.connect(launch)),
    Effect.flatMap(probeConnection),
    Effect.match({ onSuccess: (probe) => sightingOf(agent, probe), onFailure: (error) => failureOf(agent, error) }),
    Effect.flatMap((sighting) => statuses.note(agent, sighting)),
    Effect.scoped,
  )
})
