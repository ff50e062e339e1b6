import { Effect, Stream } from 'effect'
import type { WeftError } from '../../../common/errors.ts'
import type { OutlinePrompt, SessionTotals } from '../../../common/history.ts'
import { Journal } from '../journal/journal.ts'
import { SessionStore } from '../sessions/session-store.ts'
import { Digest } from './digest.ts'
import { promptLine } from './one-line.ts'
import { ReplayClock } from './replay-clock.ts'

type Feed<A> = Stream.Stream<A, WeftError, Journal | SessionStore>

const TOTALS_AT_MOST_EVERY = '400 millis'

/** Reads the session as it is now. Gives its digest, and the entries that come later. */
const digestNow = Effect.fnUntraced(function* (sessionId: string, clock?: ReplayClock) {
  const journal = yield* Journal
  const digest = new Digest(yield* SessionStore.use((sessions) => sessions.get(sessionId)))
  let seq = 0
  yield* Stream.runForEach(journal.entries(sessionId), (batch) =>
    Effect.sync(() => {
      for (const entry of batch) {
        digest.add(entry)
        clock?.add(entry)
        seq = entry.seq
      }
    }),
  )
  return { digest, later: journal.watch(sessionId, seq) }
})

export const timeline = Effect.fnUntraced(function* (sessionId: string) {
  const clock = new ReplayClock()
  const { digest } = yield* digestNow(sessionId, clock)
  return { ...clock.finish(), marks: digest.marks, files: digest.files }
})

export const totals = (sessionId: string): Feed<SessionTotals> =>
  Stream.unwrap(
    Effect.map(digestNow(sessionId), ({ digest, later }) =>
      later.pipe(
        Stream.filter((batch) => batch.filter((entry) => digest.add(entry)).length > 0),
        Stream.prepend([[]]),
        Stream.buffer({ capacity: 1, strategy: 'sliding' }),
        Stream.map(() => digest.totals),
        Stream.flatMap((now) =>
          Stream.concat(Stream.make(now), Stream.fromEffectDrain(Effect.sleep(TOTALS_AT_MOST_EVERY))),
        ),
      ),
    ),
  )

export const outline = (sessionId: string, after: number): Feed<readonly OutlinePrompt[]> =>
  Stream.unwrap(
    Journal.useSync((journal) =>
      journal.watch(sessionId, 0).pipe(
        Stream.map((batch) =>
          batch.flatMap(({ item, at, part }) =>
            part.type === 'prompt' && !part.automatic && item > after
              ? [{ item, at, text: promptLine(part.blocks) }]
              : [],
          ),
        ),
        Stream.filter((prompts) => prompts.length > 0),
      ),
    ),
  )
