import { Effect, type Scope } from 'effect'
import { authMethodsOf } from './auth.ts'
import { connectionOf } from './connection.ts'
import type { ConnectError } from './errors.ts'
import { featuresOf } from './features.ts'
import { handshake } from './handshake.ts'
import { limitsOf } from './limits.ts'
import { AgentProcess, unavailable } from './process/agent-process.ts'
import { resolveProfile } from './profiles/registry.ts'
import type { AgentInfo } from './types/agent.ts'
import type { AcpConnection, ConnectAgentOptions } from './types/connection.ts'
import { defined, object, string } from './wire/json.ts'
import { Link } from './wire/link.ts'

function agentInfoOf(info: unknown): AgentInfo | undefined {
  const { name, title, version } = object(info)
  return typeof name === 'string' ? defined({ name, title: string(title), version: string(version) }) : undefined
}

/**
 * Starts `agent`'s ACP program with exactly `options.env` and completes the handshake. Closing the Scope closes every
 * session and stops the process. An agent without a profile, or an option out of range, is an `AgentKitError` defect.
 */
export const connectAgent = Effect.fnUntraced(function* (
  agent: string,
  options: ConnectAgentOptions,
): Effect.fn.Return<AcpConnection, ConnectError, Scope.Scope> {
  const profile = resolveProfile(options.providers?.find((provider) => provider.agent === agent) ?? { agent })
  const limits = limitsOf(options)
  const context = yield* Effect.context<never>()

  const start = Effect.tryPromise({
    try: async () => {
      const process = await AgentProcess.start(profile, options, limits.killGraceMs)
      return new Link(profile.name, process, limits, options.onTraffic)
    },
    catch: (error) => unavailable(profile, options.cwd, error),
  })
  const stop = (link: Link): Effect.Effect<void> => Effect.promise(() => link.close())
  const link = yield* Effect.acquireRelease(start, stop)
  const answer = yield* Effect.onError(handshake(link, profile, options), () => stop(link))

  link.process.noteChildren()
  if (options.heartbeatMs) void link.keepHeartbeat(options.heartbeatMs)
  link.authMethods = authMethodsOf(answer.authMethods, profile)
  const features = featuresOf(answer)
  const connection = connectionOf(
    { link, profile, features, options, context, unsettled: new Set() },
    agentInfoOf(answer.agentInfo),
  )
  yield* Effect.addFinalizer(() => connection.close())
  return connection
})
