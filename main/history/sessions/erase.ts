import { Effect } from 'effect'
import type { Database, Sql } from '../../storage/database.ts'
import { shareLock, withinSlice } from '../slices.ts'
import { journalTopic } from '../journal/journal.ts'
import { SEGMENT_COLUMNS, type SegmentRow } from '../journal/segment.ts'
import { indexBacklog, removeFromIndex, resetIndex } from '../search/search-index.ts'
import { dropUnusedLists } from './stored-controls.ts'

export interface Deletion {
  /**
   * Weft made the session for a moment's work, from text that another session holds too. It is not worth a rewrite of
   * the file: the next deletion by the user removes its traces with the rest.
   */
  readonly scratch?: boolean
}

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
function eraseNext(sql: Sql, sessionId: string, scratch: boolean): boolean {
  const row = sql.get<SegmentRow>(`SELECT ${SEGMENT_COLUMNS} ${SEGMENTS} ORDER BY slice LIMIT 1`, sessionId)
  if (row) {
    removeFromIndex(sql, row)
    sql.run('DELETE FROM runs WHERE id = ?', row.id)
    return true
  }
  sql.run('DELETE FROM sessions WHERE id = ?', sessionId)
  dropUnusedLists(sql)
  if (!scratch) sql.run('INSERT INTO erasures DEFAULT VALUES')
  return false
}

/** Removes a hidden session's rows and words, a slice at a time. `scrub` removes the traces that this leaves. */
export const erase = Effect.fnUntraced(function* (
  database: Database['Service'],
  sessionId: string,
  { scratch = false }: Deletion = {},
) {
  yield* database.transaction((sql) => isBulky(sql, sessionId) && resetIndex(sql))
  const slice = (sql: Sql): boolean => withinSlice(() => eraseNext(sql, sessionId, scratch))
  while (yield* database.transaction(slice, journalTopic(sessionId))) yield* shareLock
  // What follows takes as long as the history is large, so whole copies go first. `scrub` tries again, and reports a failure.
  if (!scratch) yield* Effect.ignore(database.dropCopies)
  yield* indexBacklog(database)
})
