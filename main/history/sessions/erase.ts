import { Effect } from 'effect'
import type { Database, Sql } from '../../storage/database.ts'
import { shareLock, withinSlice } from '../slices.ts'
import { journalTopic } from '../journal/journal.ts'
import { SEGMENT_COLUMNS, type SegmentRow } from '../journal/segment.ts'
import { indexBacklog, removeFromIndex, resetIndex } from '../search/search-index.ts'
import { dropUnusedLists } from './stored-controls.ts'

const SEGMENTS = 'FROM runs WHERE session = (SELECT key FROM sessions WHERE id = ?)'
/** Cutting words out of the index is slow. Past this stored size and share of the file, indexing all the rest anew is faster. */
const BULKY = { bytes: 80_000, share: 0.05 }

const isBulky = (sql: Sql, sessionId: string): boolean =>
  sql.get<{ bulky: number | null }>(
    `SELECT (SELECT sum(octet_length(parts)) ${SEGMENTS}) > max(?, page_count * page_size * ?) AS bulky
     FROM pragma_page_count, pragma_page_size`,
    sessionId,
    BULKY.bytes,
    BULKY.share,
  )?.bulky === 1

/** Removes one segment, or at last the session itself. Tells whether there is more to do. */
function eraseNext(sql: Sql, sessionId: string): boolean {
  const row = sql.get<SegmentRow>(`SELECT ${SEGMENT_COLUMNS} ${SEGMENTS} ORDER BY slice LIMIT 1`, sessionId)
  if (row) {
    removeFromIndex(sql, row)
    sql.run('DELETE FROM runs WHERE id = ?', row.id)
    return true
  }
  sql.run('DELETE FROM sessions WHERE id = ?', sessionId)
  dropUnusedLists(sql)
  sql.run('INSERT INTO erasures DEFAULT VALUES')
  return false
}

/** Removes a hidden session's rows and words, a slice at a time. `scrub` removes the traces that this leaves. */
export const erase = Effect.fnUntraced(function* (database: Database['Service'], sessionId: string) {
  yield* database.transaction((sql) => isBulky(sql, sessionId) && resetIndex(sql))
  const slice = (sql: Sql): boolean => withinSlice(() => eraseNext(sql, sessionId))
  while (yield* database.transaction(slice, journalTopic(sessionId))) yield* shareLock
  yield* indexBacklog(database)
})
