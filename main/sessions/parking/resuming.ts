import { Clock, Effect, FiberSet, Layer, Stream } from 'effect'
import type { Failure } from '../../../common/transcript/index.ts'
import { SessionStore } from '../../history/index.ts'
import { Database } from '../../storage/database.ts'
import { Sessions } from '../sessions.ts'
import type { TurnEvent } from '../turn-context.ts'
import { claim, park, type Parked, parkedSessions, PARKING_TOPIC, timesParked, unpark } from './rows.ts'

const MINUTE = 60_000
/** The pause before each try, when the agent names no time. After the last, the failure stands. */
const PAUSES = [10_000, ...[1, 2, 5, 15, 30, 60, 120, 120].map((minutes) => minutes * MINUTE)]
/** The provider's clock may be a little behind this one. */
const MARGIN_MS = 2000
/** Timers stand still while the machine sleeps, so a long wait looks at the clock this often. */
const LOOK_MS = 30_000

const sleepUntil = Effect.fnUntraced(function* (time: number) {
  for (let now = yield* Clock.currentTimeMillis; now < time; now = yield* Clock.currentTimeMillis) {
    yield* Effect.sleep(Math.min(time - now, LOOK_MS))
  }
})

/** Gives nothing if the session will not be tried again. */
export const parkIfPassing = Effect.fnUntraced(function* (sessionId: string, { kind, message, resetsAt = 0 }: Failure) {
  if (kind !== 'limit' && kind !== 'network') return undefined
  const now = yield* Clock.currentTimeMillis
  return yield* (yield* Database).transaction((sql) => {
    const times = timesParked(sql, sessionId)
    const pause = PAUSES[times]
    if (pause === undefined) return undefined
    const parked: Parked = {
      sessionId,
      reason: kind,
      message,
      until: resetsAt > now ? resetsAt + MARGIN_MS : now + pause,
    }
    park(sql, parked, times + 1)
    return parked
  }, PARKING_TOPIC)
})

/**
 * For a command that waits for its own session. It wakes just before any window would, and gives whether the next try is
 * still its to make.
 */
export const claimWhenDue = Effect.fnUntraced(function* (parked: Parked) {
  yield* sleepUntil(parked.until - MARGIN_MS / 2)
  return yield* (yield* Database).transaction((sql) => claim(sql, parked), PARKING_TOPIC)
})

/**
 * Parks a session whose turn met a usage limit or a lost network, and has it go on when its time has come. It belongs in
 * a process that stays, such as a window's.
 */
export const ResumingLayer = Layer.effectDiscard(
  Effect.gen(function* () {
    const database = yield* Database
    const sessions = yield* Sessions
    const store = yield* SessionStore
    const tries = yield* FiberSet.make()
    /** The sessions whose next turn is Weft's own try. Any other turn starts the count afresh. */
    const trying = new Set<string>()

    const onTurn = Effect.fnUntraced(function* (event: TurnEvent) {
      const { sessionId } = event
      if (event.type === 'started') return trying.delete(sessionId) ? undefined : yield* unpark(sessionId)
      const { result } = event
      if (result.outcome !== 'failed' || !(yield* parkIfPassing(sessionId, result.failure))) yield* unpark(sessionId)
    })

    const tryAgain = Effect.fnUntraced(
      function* (sessionId: string) {
        // Another process may have gone on with it meanwhile.
        const { outcome, archived } = yield* store.get(sessionId)
        if (outcome !== 'error' || archived) return yield* unpark(sessionId)
        trying.add(sessionId)
        const result = yield* sessions.awaitTurn(sessionId, yield* sessions.retry(sessionId))
        // The failure had held the prompts that were queued behind it.
        if (result.outcome === 'answered') yield* sessions.resumeQueue(sessionId)
      },
      (effect, sessionId) =>
        Effect.ensuring(
          effect,
          Effect.sync(() => trying.delete(sessionId)),
        ),
      Effect.ignore({ log: 'Warn' }),
    )

    const awaitItsTime = Effect.fnUntraced(
      function* (parked: Parked) {
        yield* sleepUntil(parked.until)
        yield* database
          .transaction((sql) => claim(sql, parked), PARKING_TOPIC)
          .pipe(
            Effect.flatMap((claimed) => (claimed ? FiberSet.run(tries, tryAgain(parked.sessionId)) : Effect.void)),
            Effect.uninterruptible,
          )
      },
      Effect.ignore({ log: 'Warn' }),
    )

    yield* Stream.runForEach(yield* sessions.turnEvents, (event) => Effect.ignore(onTurn(event), { log: 'Warn' })).pipe(
      Effect.forkScoped,
    )
    yield* database.commits(PARKING_TOPIC).pipe(
      Stream.mapEffect(() => Effect.orElseSucceed(database.read(parkedSessions), () => [])),
      Stream.switchMap(([soonest]) => (soonest ? Stream.fromEffect(awaitItsTime(soonest)) : Stream.empty)),
      Stream.runDrain,
      Effect.forkScoped,
    )
  }),
)
