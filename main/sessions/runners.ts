import { Context, Effect, Exit, Layer, PubSub, Scope, Semaphore, Stream } from 'effect'
import type { WeftError } from '../../common/errors.ts'
import { Agents } from '../agents/index.ts'
import { SessionStore, turnRows } from '../history/index.ts'
import { Approvals } from '../policy/index.ts'
import { Sandbox } from '../sandbox/index.ts'
import { type SessionRunner, makeRunner } from './runner.ts'
import type { StopReason, TurnEvent } from './turn-context.ts'

/** The sessions that this process works with. A stored session gets a runner with its first prompt, not by being looked at. */
export class SessionRunners extends Context.Service<
  SessionRunners,
  {
    find(id: string): SessionRunner | undefined
    all(): readonly SessionRunner[]
    open(id: string): Effect.Effect<SessionRunner, WeftError>
    /** Stops the session's turn and lets go of its agent. */
    close(id: string): Effect.Effect<void>
    stopAll(reason: StopReason): Effect.Effect<void>
    /** Subscribes at once, and gives the ids of sessions whose live state changes from then on. */
    readonly subscribe: Effect.Effect<Stream.Stream<string>, never, Scope.Scope>
    readonly turnEvents: Effect.Effect<Stream.Stream<TurnEvent>, never, Scope.Scope>
  }
>()('weft/SessionRunners') {
  static readonly layer = Layer.effect(
    SessionRunners,
    Effect.gen(function* () {
      const agents = yield* Agents
      const services = yield* Effect.context<Exclude<Effect.Services<ReturnType<typeof makeRunner>>, Scope.Scope>>()
      const changes = yield* PubSub.unbounded<string>()
      const turnEvents = yield* PubSub.unbounded<TurnEvent>()
      const parent = yield* Scope.fork(yield* Effect.scope, 'parallel')
      const opening = yield* Semaphore.make(1)
      const sessions = new Map<string, { session: SessionRunner; scope: Scope.Closeable }>()
      const all = (): SessionRunner[] => [...sessions.values()].map(({ session }) => session)

      yield* Stream.runForEach((yield* Approvals).pending, (requests) =>
        Effect.sync(() => {
          for (const { id, state } of all())
            state.set({ waiting: requests.filter(({ sessionId }) => sessionId === id).length })
        }),
      ).pipe(Effect.forkIn(parent))

      yield* Stream.runForEach(yield* (yield* Sandbox).breaches, ({ sessionId, explanation, kill }) => {
        const end = kill ?? Effect.void
        const restart = sessions.get(sessionId)?.session.restartAgent(explanation, kill) ?? end
        // One agent that is slow to close must not keep the next one running.
        return Effect.forkIn(
          Effect.ignore(
            Effect.onError(restart, () => end),
            { log: 'Warn' },
          ),
          parent,
        )
      }).pipe(Effect.forkIn(parent))

      const open = Effect.fnUntraced(
        function* (id: string) {
          const known = sessions.get(id)
          if (known) return known.session
          const scope = yield* Scope.fork(parent)
          const session = yield* makeRunner(id, {
            onChange: () => void PubSub.publishUnsafe(changes, id),
            onTurn: (event) => void PubSub.publishUnsafe(turnEvents, event),
          }).pipe(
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
          yield* known.session.stop('cancelled')
          yield* known.session.idle
        }
        sessions.delete(id)
        yield* Scope.close(known.scope, Exit.void)
      }, Effect.uninterruptible)

      const stopAll = Effect.fnUntraced(function* (reason: StopReason) {
        const stopping = all()
        for (const session of stopping) yield* session.stop(reason)
        yield* agents.stopAll
        yield* Effect.forEach(stopping, ({ idle }) => idle)
      })
      yield* Effect.addFinalizer(() => stopAll('interrupted'))

      // A killed turn's files are listed at the start, before the user edits them, and whenever another Weft dies.
      const store = yield* SessionStore
      const listKilled = (ids: readonly string[]): Effect.Effect<unknown> =>
        Effect.forEach(ids, (id) => Effect.ignore(Effect.flatMap(open(id), (runner) => runner.listKilledTurn)))
      yield* Effect.flatMap(store.read(turnRows.killedSessions), listKilled)
      yield* store
        .awaitRows((sql) => turnRows.killedSessions(sql)[0])
        .pipe(
          Effect.flatMap((id) => listKilled([id])),
          Effect.ignore,
          Effect.andThen(Effect.sleep('1 second')),
          Effect.forever,
          Effect.forkIn(parent),
        )

      return SessionRunners.of({
        find: (id) => sessions.get(id)?.session,
        all,
        open,
        close,
        stopAll,
        subscribe: Effect.map(PubSub.subscribe(changes), Stream.fromSubscription),
        turnEvents: Effect.map(PubSub.subscribe(turnEvents), Stream.fromSubscription),
      })
    }),
  )
}
