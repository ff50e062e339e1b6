import { Effect } from 'effect'
import { connectAgent } from './connect.ts'
import type { ConnectError, NewSessionError } from './errors.ts'
import type { AgentProbe } from './types/agent.ts'
import type { ConnectAgentOptions } from './types/connection.ts'
import { defined } from './wire/json.ts'

function verdictOf(error: ConnectError | NewSessionError): Pick<AgentProbe, 'status' | 'message' | 'stderr'> {
  const missing = error._tag === 'AgentUnavailable' && error.reason === 'missing'
  const status = missing ? 'missing' : error._tag === 'AuthRequired' ? 'needs-login' : 'failed'
  return defined({ status, message: error.message, stderr: 'stderr' in error ? error.stderr : undefined })
}

/**
 * Connects, opens one session in `options.cwd` and closes both. Opening a session is where most agents report a missing
 * login; the others say so in their auth status.
 */
export function probeAgent(agent: string, options: ConnectAgentOptions): Effect.Effect<AgentProbe> {
  return Effect.gen(function* () {
    const connection = yield* connectAgent(agent, options)
    const { agentInfo, features, authMethods, profile } = connection
    const verdict = yield* Effect.gen(function* () {
      const session = yield* connection.newSession()
      const { state, account } = yield* connection.authStatus
      yield* session.close()
      if (state !== 'unauthenticated') return { status: 'ready', account } as const
      return { status: 'needs-login', message: `${profile.name} needs a login.` } as const
    }).pipe(Effect.catch((error) => Effect.succeed(verdictOf(error))))
    return defined({ agent, agentInfo, features, authMethods, ...verdict })
  }).pipe(
    Effect.catch((error) => Effect.succeed({ agent, authMethods: [], ...verdictOf(error) })),
    Effect.scoped,
  )
}
