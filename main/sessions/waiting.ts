import { Effect, Queue } from 'effect'
import { SessionStore } from '../history/index.ts'
import { activityOf, type LiveState } from './live-state.ts'

/** Gives a function that tells other processes whether the session's turn waits for the user. */
export const publishWaiting = Effect.fnUntraced(function* (sessionId: string) {
  const store = yield* SessionStore
  const changes = yield* Queue.sliding<boolean>(1)
  let waiting = false
  yield* Queue.take(changes).pipe(
    Effect.flatMap((now) => Effect.ignore(store.setWaiting(sessionId, now), { log: 'Warn' })),
    Effect.forever,
    Effect.forkScoped,
  )
  return (facts: LiveState['now']): void => {
    if (waiting !== (activityOf(facts) === 'waiting')) Queue.offerUnsafe(changes, (waiting = !waiting))
  }
})
