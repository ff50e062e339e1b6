import { Effect } from 'effect'
import { WeftError } from '../../../common/errors.ts'
import { probeConnection, type QuestionCallback } from '../../kit/index.ts'
import type { ProcessPlan } from '../../processes/index.ts'
import { Connector } from '../connector.ts'
import { Launcher } from '../launcher.ts'
import { Pool } from '../pool.ts'
import { Statuses } from '../statuses.ts'
import { checkAgent } from './check.ts'

/** How a login meets the user: in the window, or in the terminal that Weft runs in. */
export interface LoginHost {
  /** Shows what the agent prints, such as an address to visit. */
  readonly show: (text: string) => void
  /** Runs a command on a terminal and gives its exit status. */
  readonly inTerminal: (command: ProcessPlan) => Effect.Effect<number | null, WeftError>
}

/**
 * Logs in by one of the agent's own methods, then restarts the agent once to see that the login holds.
 * One that is not `lasting` holds only while this Weft runs.
 */
export const logIn = Effect.fnUntraced(function* (id: string, methodId: string, host: LoginHost) {
  const connector = yield* Connector
  const statuses = yield* Statuses
  const launch = yield* (yield* Launcher).plan(id)
  const { name, profile } = launch.agent
  connector.loginOnStart.delete(id)

  const onQuestion: QuestionCallback = ({ message, url }) =>
    Effect.sync(() => {
      host.show(`${[message, url ?? ''].join('\n').trim()}\n`)
      return url ? {} : undefined
    })

  const heldInThatProcess = yield* Effect.gen(function* () {
    let show: LoginHost['show'] | undefined
    const connection = yield* connector.connect(launch, { onQuestion, onOutput: (text) => show?.(text) })
    const method = connection.authMethods.find((offered) => offered.id === methodId)
    if (!method) return yield* new WeftError({ message: `${name} has no login method "${methodId}".` })
    if (!method.terminal) {
      show = host.show
      yield* connection.authenticate(methodId)
      show = undefined
      return (yield* probeConnection(connection)).status === 'ready'
    }
    const { cwd, env } = launch.process
    const status = yield* host.inTerminal({
      ...method.terminal,
      purpose: 'login',
      cwd,
      env: { ...env, ...method.terminal.env },
    })
    if (status !== 0) return yield* new WeftError({ message: `The login did not finish (exit status ${status}).` })
    return false
  }).pipe(
    Effect.scoped,
    Effect.catchTag(
      'AuthRequired',
      ({ message }) => new WeftError({ message: `${name} refused the login: ${message}` }),
    ),
    Effect.mapError(launch.explain),
  )

  yield* checkAgent(id)
  if (statuses.statusOf(id) === 'needs-login' && heldInThatProcess) {
    connector.loginOnStart.set(id, methodId)
    yield* checkAgent(id)
  }
  yield* (yield* Pool).retire(id)
  if (statuses.statusOf(id) !== 'needs-login') return { lasting: !connector.loginOnStart.has(id) }
  connector.loginOnStart.delete(id)
  return yield* new WeftError({
    message: `${name} still asks for a login after a restart. ${profile.login?.hint ?? 'Try another way to log in.'}`,
  })
})
