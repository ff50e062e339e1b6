import { Duration, Effect, Stream } from 'effect'
import type { WeftError } from '../../../common/errors.ts'
import type { Entry } from '../../../common/transcript/index.ts'
import { Journal } from './journal.ts'

const LEAST_REST_MS = 400
/** A report that is slow to make rests for longer, so that it never takes much of the process. */
const REST_PER_WORK = 4

/**
 * Gives `add` every entry of a session, now and as more come. Emits `report` once it has caught up, and again, after a
 * rest, whenever `add` has said that an entry changed something.
 */
export const follow = <A>(
  sessionId: string,
  add: (entry: Entry) => boolean,
  report: Effect.Effect<A, WeftError, Journal>,
): Stream.Stream<A, WeftError, Journal> =>
  Stream.unwrap(
    Effect.gen(function* () {
      const journal = yield* Journal
      let seq = 0
      const changes = (batch: readonly Entry[]): boolean => {
        seq = batch.at(-1)?.seq ?? seq
        return batch.filter(add).length > 0
      }
      yield* Stream.runDrain(Stream.filter(journal.entries(sessionId), changes))
      return journal.watch(sessionId, seq).pipe(
        Stream.filter(changes),
        Stream.prepend([[]]),
        Stream.buffer({ capacity: 1, strategy: 'sliding' }),
        Stream.mapEffect(() => Effect.timed(report)),
        Stream.flatMap(([took, value]) => {
          const rest = Effect.sleep(Math.max(LEAST_REST_MS, REST_PER_WORK * Duration.toMillis(took)))
          return Stream.concat(Stream.make(value), Stream.fromEffectDrain(rest))
        }),
      )
    }),
  )
