import { Effect, Fiber, FiberSet, Layer } from 'effect'
import { RpcMiddleware, RpcSchema } from 'effect/rpc'
import type { Calls } from '../../common/contract/index.ts'

/** How long Weft waits, as it quits, for the changes that have begun. */
const QUIT_GRACE = '20 seconds'

/** Calls that can wait long for an agent, a server or the user, and leave nothing half done when they are cut short. */
const ONLY_WAIT: ReadonlySet<string> = new Set<Calls['_tag']>([
  'agents.check',
  'agents.rescan',
  'disk.parts',
  'host.pickFolder',
  'models.local',
  'models.test',
  'runs.models',
  'sessions.connect',
  'sessions.setOption',
  'tasks.check',
  'tasks.draft',
  'tasks.land',
  'tasks.refresh',
])

/** A call runs to its end even if its window goes away. A feed ends with its window. */
export class FinishCalls extends RpcMiddleware.Service<FinishCalls>()('weft/FinishCalls') {
  static readonly layer = Layer.effect(
    FinishCalls,
    Effect.gen(function* () {
      const running = yield* FiberSet.make()
      yield* Effect.addFinalizer(() =>
        FiberSet.awaitEmpty(running).pipe(Effect.interruptible, Effect.timeoutOption(QUIT_GRACE)),
      )
      return (call, { rpc }) =>
        RpcSchema.isStreamSchema(rpc.successSchema) || ONLY_WAIT.has(rpc._tag)
          ? call
          : Effect.flatMap(FiberSet.run(running, Effect.scoped(call), { startImmediately: true }), Fiber.join)
    }),
  )
}
