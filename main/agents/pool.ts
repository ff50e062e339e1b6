import { Context, Effect, Equal, Layer, type Scope, Semaphore } from 'effect'
import { Connector } from './connector.ts'
import type { Launch } from './launcher.ts'
import { type IdleLimits, PooledProcess } from './pooled-process.ts'

export const PoolLimits = Context.Reference<IdleLimits>('weft/PoolLimits', {
  defaultValue: () => ({ idleMs: 10 * 60_000, lingerMs: 5000 }),
})

const make = Effect.gen(function* () {
  const connector = yield* Connector
  const limits = yield* PoolLimits
  const choosing = yield* Semaphore.make(1)
  const processes = new Set<PooledProcess>()

  const acquire = Effect.fnUntraced(
    function* (launch: Launch, { linger = false } = {}) {
      for (const process of processes) {
        const same = process.launch.agent.id === launch.agent.id && Equal.equals(process.launch.process, launch.process)
        if (!same || !(yield* process.usable)) continue
        yield* process.hold(linger)
        return { process, reused: true }
      }
      const process = new PooledProcess(launch, limits)
      processes.add(process)
      yield* process.hold(linger)
      yield* process.start(connector.connect(launch), () => processes.delete(process))
      return { process, reused: false }
    },
    Effect.uninterruptible,
    choosing.withPermits(1),
  )

  const of = (agent?: string): PooledProcess[] =>
    [...processes].filter(({ launch }) => agent === undefined || launch.agent.id === agent)

  const stop = (agent?: string): Effect.Effect<void> =>
    Effect.suspend(() => Effect.forEach(of(agent), (one) => one.stop, { concurrency: 'unbounded', discard: true }))

  yield* Effect.addFinalizer(() => stop())

  return Pool.of({ acquire, stop, retire: (agent) => Effect.sync(() => of(agent).forEach((one) => one.retire())) })
})

/**
 * The running agents. Equal launches share a process. An outside agent's launch names its session, so each session has
 * its own: some agents take one request at a time, and a session must not wait for another's approval.
 */
export class Pool extends Context.Service<
  Pool,
  {
    /** Holds a process for the scope, starting one if need be. `linger` keeps it a little longer for the next request. */
    acquire(
      launch: Launch,
      options?: { readonly linger?: boolean },
    ): Effect.Effect<{ readonly process: PooledProcess; readonly reused: boolean }, never, Scope.Scope>
    /** Has new processes take over an agent's work. Running turns are left to finish. */
    retire(agent: string): Effect.Effect<void>
    /** Ends the process trees of an agent, or of all agents. */
    stop(agent?: string): Effect.Effect<void>
  }
>()('weft/Pool') {
  static readonly layer = Layer.effect(Pool, make)
}
