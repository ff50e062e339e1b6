import { Effect, Stream } from 'effect'
import { JournalContract } from '../../../common/contract/journal.ts'
import { clipEntry } from '../../../common/transcript/clip.ts'
import { readView, watchView, writeView } from '../sessions/view-state.ts'
import { Journal } from './journal.ts'

const MOST_ITEMS = 2000
const MOST_OUTPUT = 4 * 1024 * 1024

export const JournalHandlers = JournalContract.toLayer(
  Effect.gen(function* () {
    const journal = yield* Journal
    return JournalContract.of({
      'journal.page': Effect.fnUntraced(function* ({ sessionId, count, end, seq }) {
        const page = yield* journal.page(sessionId, { count: Math.min(count, MOST_ITEMS), end, seq })
        return { ...page, plan: yield* journal.plan(sessionId, page.seq) }
      }),
      'journal.watch': ({ sessionId, after }) =>
        Stream.map(journal.watch(sessionId, after), (batch) => batch.map(clipEntry)),
      'journal.output': ({ sessionId, item, start, length }) =>
        journal.output(sessionId, item, start, Math.min(length, MOST_OUTPUT)),
      'journal.prompts': ({ sessionId }) => journal.prompts(sessionId),
      'view.read': ({ key, sessionId }) => readView(key, sessionId),
      'view.watch': ({ key, sessionId }) => watchView(key, sessionId),
      'view.write': ({ key, sessionId, value }) => writeView(key, sessionId, value),
    })
  }),
)
