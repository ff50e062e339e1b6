import { Context, Effect, Exit, Layer, PubSub, Scope, Semaphore, Stream } from 'effect'
import type { WeftError } from '../../common/errors.ts'
import { Agents } from '../agents/index.ts'
import { type LiveSession, makeLiveSession } from './live-session.ts'
import type { StopReason } from './turn.ts'

/** The sessions that this process has open. A stored session becomes live with its first prompt, not by being looked at. */
export class LiveSessions extends Context.Service<
  LiveSessions,
  {
    find(id: string): LiveSession | undefined
    all(): readonly LiveSession[]
    open(id: string): Effect.Effect<LiveSession, WeftError>
    /** Stops the session's turn and lets go of its agent. */
    close(id: string): Effect.Effect<void>
    stopAll(reason: StopReason): Effect.Effect<void>
    /** Subscribes at once, and gives the ids of sessions whose live state changes from then on. */
    readonly subscribe: Effect.Effect<Stream.Stream<string>, never, Scope.Scope>
  }
>()('weft/LiveSessions') {
  static readonly layer = Layer.effect(
    LiveSessions,
    Effect.gen(function* () {
      const agents = yield* Agents
      const services =
        yield* Effect.context<Exclude<Effect.Services<ReturnType<typeof makeLiveSession>>, Scope.Scope>>()
      const changes = yield* PubSub.unbounded<string>()
      const parent = yield* Scope.fork(yield* Effect.scope, 'parallel')
      const opening = yield* Semaphore.make(1)
      const sessions = new Map<string, { session: LiveSession; scope: Scope.Closeable }>()
      const all = (): LiveSession[] => [...sessions.values()].map(({ session }) => session)

      const open = Effect.fnUntraced(
        function* (id: string) {
          const known = sessions.get(id)
          if (known) return known.session
          const scope = yield* Scope.fork(parent)
          const session = yield* makeLiveSession(id, () => void PubSub.publishUnsafe(changes, id)).pipe(
            Scope.provide(scope),
            Effect.provide(services),
            Effect.onError(() => Scope.close(scope, Exit.void)),
          )
          sessions.set(id, { session, scope })
          return session
        },
        opening.withPermits(1),
        Effect.uninterruptible,
      )

      const close = Effect.fnUntraced(function* (id: string) {
        const known = sessions.get(id)
        if (!known) return
        while (known.session.state.now.phase !== 'idle') {
          known.session.stop('cancelled')
          yield* known.session.idle
        }
        sessions.delete(id)
        yield* Scope.close(known.scope, Exit.void)
      }, Effect.uninterruptible)

      const stopAll = Effect.fnUntraced(function* (reason: StopReason) {
        const stopping = all()
        for (const session of stopping) session.stop(reason)
        yield* agents.stopAll
        yield* Effect.forEach(stopping, ({ idle }) => idle)
      })
      yield* Effect.addFinalizer(() => stopAll('interrupted'))

      return LiveSessions.of({
        find: (id) => sessions.get(id)?.session,
        all,
        open,
        close,
        stopAll,
        subscribe: Effect.map(PubSub.subscribe(changes), Stream.fromSubscription),
      })
    }),
  )
}
