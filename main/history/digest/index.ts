import { Effect, Stream } from 'effect'
import type { WeftError } from '../../../common/errors.ts'
import type { OutlinePrompt, SessionTotals, Timeline } from '../../../common/history.ts'
import type { Entry } from '../../../common/transcript/index.ts'
import { follow } from '../journal/follow.ts'
import { Journal } from '../journal/journal.ts'
import { isPlan } from '../journal/segment.ts'
import { SessionStore } from '../sessions/session-store.ts'
import { Digest, promptLine } from './digest.ts'
import { ReplayClock } from './replay-clock.ts'

type Feed<A> = Stream.Stream<A, WeftError, Journal | SessionStore>

const withDigest = <A>(sessionId: string, feed: (digest: Digest) => Feed<A>): Feed<A> =>
  Stream.unwrap(
    Effect.map(
      Effect.flatMap(SessionStore, (sessions) => sessions.get(sessionId)),
      (record) => feed(new Digest(record)),
    ),
  )

export const timeline = (sessionId: string): Feed<Timeline> =>
  withDigest(sessionId, (digest) => {
    const clock = new ReplayClock()
    let hasPlan = false
    const add = (entry: Entry): boolean => {
      digest.add(entry)
      clock.add(entry)
      hasPlan ||= isPlan(entry)
      return true
    }
    const report = Effect.sync(() => ({ ...clock.timing, marks: digest.marks, files: [...digest.files], hasPlan }))
    return follow(sessionId, add, report)
  })

export const totals = (sessionId: string): Feed<SessionTotals> =>
  withDigest(sessionId, (digest) =>
    follow(
      sessionId,
      (entry) => digest.add(entry),
      Effect.sync(() => digest.totals),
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
