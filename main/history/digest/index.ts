import { Effect, Stream } from 'effect'
import type { WeftError } from '../../../common/errors.ts'
import type { OutlinePrompt, SessionTotals } from '../../../common/history.ts'
import type { Entry } from '../../../common/transcript/index.ts'
import { Journal } from '../journal/journal.ts'
import { SessionStore } from '../sessions/session-store.ts'
import { Digest, promptLine } from './digest.ts'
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
  const timing = clock.finish()
  const plan = yield* Journal.use((journal) => journal.plan(sessionId, timing.seq))
  return { ...timing, marks: digest.marks, files: digest.files, hasPlan: plan !== undefined }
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
    Effect.gen(function* () {
      const journal = yield* Journal
      const { seq } = yield* journal.position(sessionId)
      const promptOf = ({ item, at, part }: Entry): OutlinePrompt[] =>
        part.type === 'prompt' && !part.automatic && item > after ? [{ item, at, text: promptLine(part.blocks) }] : []
      return journal.watch(sessionId, 0).pipe(
        Stream.map((batch) => batch.flatMap(promptOf)),
        // The first batch goes out even when it has no prompt, so that an empty outline is known to be empty.
        Stream.prepend(seq === 0 ? [[]] : []),
        Stream.zipWithIndex,
        Stream.filter(([prompts, position]) => prompts.length > 0 || position === 0),
        Stream.map(([prompts]) => prompts),
      )
    }),
  )
