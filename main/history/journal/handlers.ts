import { Effect, Stream } from 'effect'
import { JournalContract } from '../../../common/contract/journal.ts'
import { clipEntry } from '../../../common/transcript/clip.ts'
import { Database } from '../../storage/database.ts'
import { Journal } from './journal.ts'

const MOST_ITEMS = 2000
const MOST_OUTPUT = 4 * 1024 * 1024
const VIEW = 'FROM view_state WHERE session_id IS ? AND key = ?'

export const JournalHandlers = JournalContract.toLayer(
  Effect.gen(function* () {
    const journal = yield* Journal
    const database = yield* Database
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
      'view.read': ({ key, sessionId = null }) =>
        database.read((sql) => sql.get<{ value: string }>(`SELECT value ${VIEW}`, sessionId, key)?.value ?? null),
      'view.write': ({ key, sessionId = null, value }) =>
        database.transaction((sql) => {
          sql.run(`DELETE ${VIEW}`, sessionId, key)
          // A pane may save its draft just after its session was deleted.
          const gone = sessionId !== null && !sql.get('SELECT 1 FROM sessions WHERE id = ? AND NOT hidden', sessionId)
          if (value !== null && !gone) sql.run('INSERT INTO view_state VALUES (?, ?, ?)', sessionId, key, value)
        }),
    })
  }),
)
