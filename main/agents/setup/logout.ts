import { Effect } from 'effect'
import { Connector } from '../connector.ts'
import { Launcher } from '../launcher.ts'
import { Pool } from '../pool.ts'
import { checkAgent } from './check.ts'

/** Has the agent end its login. Its running processes may still hold that, so new ones take over their work. */
export const logOut = Effect.fnUntraced(function* (id: string) {
  const connector = yield* Connector
  const launch = yield* (yield* Launcher).plan(id)
  yield* connector.connect(launch).pipe(
    Effect.flatMap((connection) => connection.logout()),
    Effect.scoped,
    Effect.mapError(launch.explain),
  )
  connector.loginOnStart.delete(id)
  yield* (yield* Pool).retire(id)
  yield* checkAgent(id)
})
