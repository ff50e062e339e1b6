import { Context, Effect, Layer } from 'effect'
import type { SessionBindingStoreFailure } from '../errors.ts'

/** Ties the caller's name for a session to the agent's. */
export interface SessionBinding {
  readonly sessionKey: string
  readonly agent: string
  readonly sessionId: string
  readonly cwd: string
}

/** Optional: without it sessions work, and only a `sessionKey` fails. */
export class SessionBindingStore extends Context.Service<
  SessionBindingStore,
  {
    get(sessionKey: string): Effect.Effect<SessionBinding | undefined, SessionBindingStoreFailure>
    list(): Effect.Effect<readonly SessionBinding[], SessionBindingStoreFailure>
    set(binding: SessionBinding): Effect.Effect<void, SessionBindingStoreFailure>
    remove(sessionKey: string): Effect.Effect<void, SessionBindingStoreFailure>
  }
>()('weft/kit/SessionBindingStore') {}

/** Bindings in this process's memory, for hosts that never load a session after a restart. */
export const MemorySessionBindingStoreLive: Layer.Layer<SessionBindingStore> = Layer.sync(SessionBindingStore, () => {
  const bindings = new Map<string, SessionBinding>()
  return {
    get: (sessionKey) => Effect.sync(() => bindings.get(sessionKey)),
    list: () => Effect.sync(() => [...bindings.values()]),
    set: (binding) => Effect.sync(() => void bindings.set(binding.sessionKey, binding)),
    remove: (sessionKey) => Effect.sync(() => void bindings.delete(sessionKey)),
  }
})
