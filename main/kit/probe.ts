import { Effect } from 'effect'
import { connectAgent } from './connect.ts'
import type { ConnectError, NewSessionError } from './errors.ts'
import type { AgentProbe } from './types/agent.ts'
import type { AcpConnection, ConnectAgentOptions } from './types/connection.ts'
import { defined } from './wire/json.ts'

function verdictOf(error: ConnectError | NewSessionError): Pick<AgentProbe, 'status' | 'message' | 'stderr'> {
  const missing = error._tag === 'AgentUnavailable' && error.reason === 'missing'
  const status = missing ? 'missing' : error._tag === 'AuthRequired' ? 'needs-login' : 'failed'
  return defined({ status, message: error.message, stderr: 'stderr' in error ? error.stderr : undefined })
}

/** Opens one session and closes it. That is where most agents report a missing login; the others have an auth status. */
export function probeConnection(connection: AcpConnection): Effect.Effect<AgentProbe> {
  const { agent, agentInfo, features, authMethods, profile } = connection
  return Effect.gen(function* () {
    const session = yield* connection.newSession()
    const { state, account } = yield* connection.authStatus
    yield* session.close()
    if (state !== 'unauthenticated') return { status: 'ready', account } as const
    return { status: 'needs-login', message: `${profile.name} needs a login.` } as const
  }).pipe(
    Effect.catch((error) => Effect.succeed(verdictOf(error))),
    Effect.map((verdict) => defined({ agent, agentInfo, features, authMethods, ...verdict })),
  )
}

/** Connects, opens one session in `options.cwd` and closes both. */
export function probeAgent(agent: string, options: ConnectAgentOptions): Effect.Effect<AgentProbe> {
  return connectAgent(agent, options).pipe(
    Effect.flatMap(probeConnection),
    Effect.catch((error) => Effect.succeed({ agent, authMethods: [], ...verdictOf(error) })),
    Effect.scoped,
  )
}
