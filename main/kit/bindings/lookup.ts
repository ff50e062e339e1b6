import { Context, Effect, Option } from 'effect'
import { SessionBindingStoreFailure, SessionNotBound } from '../errors.ts'
import type { SessionHost } from '../session/host.ts'
import type { WireSession } from '../session/session.ts'
import type { LoadSessionTarget } from '../types/session.ts'
import { SessionBindingStore } from './store.ts'

type Store = SessionBindingStore['Service']

/** The store that the caller has now, or else the one that it had when it connected. */
export const findStore = ({ context }: SessionHost): Effect.Effect<Store | undefined> =>
  Effect.map(Effect.serviceOption(SessionBindingStore), (current) =>
    Option.getOrUndefined(Option.orElse(current, () => Context.getOption(context, SessionBindingStore))),
  )

export const requireStore = (host: SessionHost): Effect.Effect<Store, SessionBindingStoreFailure> =>
  Effect.flatMap(findStore(host), (store) => {
    const message = 'A session key needs a SessionBindingStore, and none was provided.'
    return store
      ? Effect.succeed(store)
      : Effect.fail(new SessionBindingStoreFailure({ reason: 'unavailable', message }))
  })

export const findSession = Effect.fnUntraced(function* (
  host: SessionHost,
  target: LoadSessionTarget,
): Effect.fn.Return<{ sessionId: string; cwd: string }, SessionBindingStoreFailure | SessionNotBound> {
  if (target.sessionId !== undefined) {
    if (target.sessionKey !== undefined) yield* requireStore(host)
    return { sessionId: target.sessionId, cwd: host.options.cwd }
  }
  const { sessionKey } = target
  const binding = yield* (yield* requireStore(host)).get(sessionKey)
  if (binding?.agent === host.profile.agent) return binding
  return yield* new SessionNotBound({
    sessionKey,
    message: `No session of ${host.profile.name} is stored as "${sessionKey}".`,
  })
})

export const bind = Effect.fnUntraced(function* (
  session: WireSession,
  sessionKey: string | undefined,
): Effect.fn.Return<void, SessionBindingStoreFailure> {
  const { host, sessionId, cwd } = session
  const { agent } = host.profile
  const store = yield* findStore(host)
  if (!store) return
  session.unbind = () => Effect.runPromiseExit(unbind(store, agent, sessionId))
  if (sessionKey === undefined) return
  const stored = yield* store.get(sessionKey)
  if (stored?.sessionId !== sessionId || stored.agent !== agent || stored.cwd !== cwd) {
    yield* store.set({ sessionKey, agent, sessionId, cwd })
  }
  session.sessionKey ??= sessionKey
})

/** Removes every key that names the session. */
export const unbind = Effect.fnUntraced(function* (
  store: Store,
  agent: string,
  sessionId: string,
): Effect.fn.Return<void, SessionBindingStoreFailure> {
  for (const binding of yield* store.list()) {
    if (binding.agent === agent && binding.sessionId === sessionId) yield* store.remove(binding.sessionKey)
  }
})
