import { Effect } from 'effect'
import { type Entry, foldAll, type TranscriptItem } from '../../../common/transcript/index.ts'
import type { Database, Sql } from '../../storage/database.ts'
import { decodeSegment, type Segment, SEGMENT_COLUMNS, type SegmentRow } from '../journal/segment.ts'
import { shareLock, withinSlice } from '../slices.ts'
import { itemWords } from './item-text.ts'
import { indexWords } from './words.ts'

/** Of a single part longer than twice this, only the start and the end are indexed. */
const INDEXED_END = 1_000_000

/** As much of its item as a segment holds. */
export function itemOf({ lead, entries }: Segment): TranscriptItem {
  const first = entries.findIndex(({ part }) => 'delta' in part)
  const led = (entry: Entry, position: number): Entry =>
    position === first && 'delta' in entry.part
      ? { ...entry, part: { ...entry.part, delta: lead + entry.part.delta } }
      : entry
  return foldAll(lead === '' ? entries : entries.map(led))[0] as TranscriptItem
}

/** The text that the index knows a segment by. */
function segmentText(segment: Segment): string {
  const text = itemWords(itemOf(segment))
  return text.length > 2 * INDEXED_END ? `${text.slice(0, INDEXED_END)}\n${text.slice(-INDEXED_END)}` : text
}

export function addToIndex(sql: Sql, id: number, segment: Segment): void {
  const words = indexWords(segmentText(segment))
  if (words !== '') sql.run('INSERT INTO search (rowid, words) VALUES (?, ?)', id, words)
}

/** A segment that the disk has damaged must not stand in the way of a rebuild or a deletion. */
function ifIntact(row: SegmentRow): Segment | undefined {
  try {
    return decodeSegment(row)
  } catch {
    return undefined
  }
}

export function removeFromIndex(sql: Sql, row: SegmentRow): void {
  const unindexed = (): boolean => sql.run('DELETE FROM search_backlog WHERE id = ?', row.id).changes > 0
  if (unindexed()) return
  const segment = ifIntact(row)
  if (!segment) {
    resetIndex(sql)
    unindexed()
    return
  }
  const words = indexWords(segmentText(segment))
  if (words !== '') sql.run(`INSERT INTO search (search, rowid, words) VALUES ('delete', ?, ?)`, row.id, words)
}

/** Replaces the index, whatever its state, with an empty one, and puts every segment in the backlog. */
export function resetIndex(sql: Sql): void {
  const definition = sql.get<{ sql: string }>(`SELECT sql FROM sqlite_schema WHERE name = 'search'`)?.sql
  sql.exec(`DROP TABLE search; ${definition};
    INSERT INTO search (search, rank) VALUES ('secure-delete', 1);
    REPLACE INTO search_backlog SELECT id FROM runs`)
}

/**
 * The index keys each of its pages by the start of a word, and keeps the key when that word is removed. Only merging
 * writes new keys, so this starts a merge of all segments. A placeholder makes sure that there are at least two.
 */
export function beginRewrite(sql: Sql): void {
  sql.exec(`INSERT INTO search (rowid, words) VALUES (0, '0'); INSERT INTO search (search, rank) VALUES ('merge', -1)`)
}

/** Merges a few pages. Tells whether there was anything to merge, which FTS5 shows only in its count of changes. */
export function continueRewrite(sql: Sql): boolean {
  const changes = (): number => sql.get<{ count: number }>('SELECT total_changes() AS count')?.count ?? 0
  const before = changes()
  sql.run(`INSERT INTO search (search, rank) VALUES ('merge', 16)`)
  return changes() - before > 1
}

export const isRebuilding = (sql: Sql): boolean => sql.get('SELECT 1 FROM search_backlog') !== undefined

function indexNext(sql: Sql): boolean {
  const row = sql.get<SegmentRow>(`SELECT ${SEGMENT_COLUMNS} FROM runs WHERE id = (SELECT min(id) FROM search_backlog)`)
  if (!row) return false
  const segment = ifIntact(row)
  if (segment) addToIndex(sql, row.id, segment)
  sql.run('DELETE FROM search_backlog WHERE id = ?', row.id)
  return true
}

/** Indexes the backlog a slice at a time. Any process may go on where another stopped. */
export const indexBacklog = Effect.fnUntraced(function* (database: Database['Service']) {
  if (!(yield* database.read(isRebuilding))) return
  while (yield* database.transaction((sql) => withinSlice(() => indexNext(sql)))) yield* shareLock
})

export const reindex = Effect.fnUntraced(function* (database: Database['Service']) {
  yield* database.transaction(resetIndex)
  yield* indexBacklog(database)
})
