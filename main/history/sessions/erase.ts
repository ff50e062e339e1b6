import { Effect } from 'effect'
import { WeftError } from '../../../common/errors.ts'
import type { Database, Sql } from '../../storage/database.ts'
import { shareLock, withinSlice } from '../slices.ts'
import { journalTopic } from '../journal/journal.ts'
import { decodeRun, RUN_COLUMNS, type RunRow } from '../journal/run-format.ts'
import { indexBacklog, removeFromIndex, resetIndex } from '../search/search-index.ts'
import { dropUnusedLists } from './stored-controls.ts'

const RUNS = 'FROM runs WHERE session = (SELECT key FROM sessions WHERE id = ?)'
/** Cutting words out of the index is slow. Past this size and share of the file, indexing all the rest anew is faster. */
const BULKY = { bytes: 200_000, share: 0.1 }

const isBulky = (sql: Sql, sessionId: string): boolean =>
  sql.get<{ bulky: number | null }>(
    `SELECT (SELECT sum(octet_length(parts)) ${RUNS}) > max(?, page_count * page_size * ?) AS bulky
     FROM pragma_page_count, pragma_page_size`,
    sessionId,
    BULKY.bytes,
    BULKY.share,
  )?.bulky === 1

/** Removes one run, or at last the session itself. Tells whether there is more to do. */
function eraseNext(sql: Sql, sessionId: string): boolean {
  const row = sql.get<RunRow>(`SELECT ${RUN_COLUMNS} ${RUNS} ORDER BY slice LIMIT 1`, sessionId)
  if (row) {
    removeFromIndex(sql, row.id, decodeRun(row))
    sql.run('DELETE FROM runs WHERE id = ?', row.id)
    return true
  }
  sql.run('DELETE FROM sessions WHERE id = ?', sessionId)
  dropUnusedLists(sql)
  sql.run('INSERT INTO erasures DEFAULT VALUES')
  return false
}

/** Scrubs the file if anything was erased since it was last rewritten. */
export const scrub = Effect.fnUntraced(function* (database: Database['Service'], effort: 'quick' | 'thorough') {
  const due = yield* database.read((sql) => sql.get<{ id: number }>('SELECT id FROM erasures ORDER BY id DESC'))
  if (!due || !(yield* database.scrub(effort))) return
  yield* database.transaction((sql) => sql.run('DELETE FROM erasures WHERE id <= ?', due.id))
})

/** Removes every trace of a hidden session, a slice at a time. */
export const erase = Effect.fnUntraced(function* (database: Database['Service'], sessionId: string) {
  yield* database.transaction((sql) => isBulky(sql, sessionId) && resetIndex(sql))
  const slice = (sql: Sql): boolean => withinSlice(() => eraseNext(sql, sessionId))
  while (yield* database.transaction(slice, journalTopic(sessionId))) yield* shareLock
  yield* indexBacklog(database)
  yield* Effect.mapError(
    scrub(database, 'quick'),
    ({ message, detail }) =>
      new WeftError({
        message: `The session is deleted, but traces of it remain until a later try succeeds. ${message}`,
        detail,
      }),
  )
})
