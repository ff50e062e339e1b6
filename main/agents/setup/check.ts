import { Effect } from 'effect'
import type { WeftError } from '../../../common/errors.ts'
import type { AcpConnection } from '../../kit/index.ts'
import { type AgentDefinition, runsInWorker } from '../catalogue.ts'
import { Connector } from '../connector.ts'
import { explainFailure, type KitError, loginAdvice } from '../failures.ts'
import { Launcher } from '../launcher.ts'
import { type Sighting, Statuses } from '../statuses.ts'

function failed(agent: AgentDefinition, error: KitError | WeftError): Omit<Sighting, 'authMethods'> {
  const { message, detail } = explainFailure(agent, error)
  return { status: error._tag === 'AuthRequired' ? 'needs-login' : 'failed', problem: message, detail }
}

/** An agent's own word that it needs a login is enough. Otherwise it has to open a session. */
export const sight = Effect.fnUntraced(function* (agent: AgentDefinition, connection: AcpConnection) {
  const loggedOut = Effect.map(connection.authStatus, ({ state }) => state === 'unauthenticated')
  const verdict = yield* Effect.gen(function* () {
    if (!(yield* loggedOut)) yield* connection.newSession()
    const { state, account } = yield* connection.authStatus
    if (state !== 'unauthenticated') return { status: 'ready', account } as const
    return { status: 'needs-login', problem: loginAdvice(agent) } as const
  }).pipe(Effect.catch((error) => Effect.succeed(failed(agent, error))))
  return { ...verdict, version: connection.agentInfo?.version, authMethods: connection.authMethods }
})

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
    Effect.flatMap((connection) => sight(agent, connection)),
    Effect.catch((error) => Effect.succeed({ ...failed(agent, error), authMethods: [] })),
    Effect.flatMap((sighting) => statuses.note(agent, sighting)),
    Effect.scoped,
  )
})
