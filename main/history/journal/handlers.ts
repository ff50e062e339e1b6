import { Effect, Stream } from 'effect'
import { JournalContract } from '../../../common/contract/journal.ts'
import { clipEntry } from '../../../common/transcript/clip.ts'
import { readView, watchView, writeView } from '../sessions/view-state.ts'
import { Database } from '../../storage/database.ts'
import { recordOldTurns } from '../turns/record-turns.ts'
import { routinesAround } from '../turns/turn-rows.ts'
import { headOf } from './head.ts'
import { Journal } from './journal.ts'

const MOST_ITEMS = 2000
const MOST_OUTPUT = 4 * 1024 * 1024

export const JournalHandlers = JournalContract.toLayer(
  Effect.gen(function* () {
    const journal = yield* Journal
    const database = yield* Database
    return JournalContract.of({
      'journal.page': Effect.fnUntraced(function* ({ sessionId, count, end, seq, skip = [] }) {
        const skipped = skip.reduce((sum, [from, to]) => sum + to - from, 0)
        const page = yield* journal.page(sessionId, { count: Math.min(count, MOST_ITEMS + skipped), end, seq, skip })
        const [first = 0, last = 0] = [page.items[0]?.index, page.items.at(-1)?.index]
        yield* recordOldTurns(database, 'id = ?', sessionId)
        const routines = yield* database.read((sql) =>
          routinesAround(sql, headOf(sql, sessionId).session, first, last + 1, page.seq),
        )
        return { ...page, routines, plan: yield* journal.plan(sessionId, page.seq) }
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
