import { WeftError } from '../../../common/errors.ts'
import { type Entry, opensTurn, type Part } from '../../../common/transcript/index.ts'
import type { Sql } from '../../storage/database.ts'
import { addToIndex } from '../search/search-index.ts'
import { recordTurns } from '../turns/record-turns.ts'
import { headOf, tailOf } from './head.ts'
import { decodeSegment, deltaText, encodeSegment, isPlan, SEGMENT_COLUMNS, type SegmentRow } from './segment.ts'

/** About how many characters of entries make a slice. It bounds the tail, and the work of one transaction. */
const SLICE_SIZE = 192 * 1024
const ENTRY_OVERHEAD = 96
const LEAD_LENGTH = 200

function sizeOf(part: Part): number {
  const text = 'output' in part ? part.output : 'delta' in part ? part.delta : undefined
  const hasMore = text === undefined || ('content' in part && part.content !== undefined)
  return ENTRY_OVERHEAD + (hasMore ? JSON.stringify(part) : text).length
}

export interface Batch {
  readonly entries: readonly Entry[]
  readonly size: number
}

/** Cuts `entries` into batches that are each a short transaction. */
export function* batchesOf(entries: readonly Entry[]): Generator<Batch> {
  let start = 0
  let size = 0
  for (const [position, { part }] of entries.entries()) {
    size += sizeOf(part)
    if (size < SLICE_SIZE && position < entries.length - 1) continue
    yield { entries: entries.slice(start, position + 1), size }
    start = position + 1
    size = 0
  }
}

export function leadOf(sql: Sql, session: number, item: number): string {
  const row = sql.get<SegmentRow>(
    `SELECT ${SEGMENT_COLUMNS} FROM runs WHERE session = ? AND item = ? ORDER BY slice DESC LIMIT 1`,
    session,
    item,
  )
  if (!row) return ''
  const { lead, entries } = decodeSegment(row)
  return (lead + deltaText(entries)).slice(-LEAD_LENGTH)
}

/** Merges the tail, and `more` entries after it, into one segment for each item, and indexes them. */
export function seal(sql: Sql, session: number, more: readonly Entry[] = []): void {
  const sealed = [...tailOf(sql, session), ...more]
  const slice = sealed.at(-1)?.seq
  if (slice === undefined) return
  const latest =
    'SELECT max(id) AS id FROM runs WHERE session = ?1 AND slice = (SELECT max(slice) FROM runs WHERE session = ?1)'
  let id = sql.get<{ id: number | null }>(latest, session)?.id ?? 0
  for (const [item, entries] of Map.groupBy(sealed, (entry) => entry.item)) {
    const { at, seq } = entries[0] as Entry
    id = Math.max(id + 1, at)
    while (sql.get('SELECT 1 FROM runs WHERE id = ?', id)) id++
    const { length } = deltaText(entries)
    const segment = { lead: length > 0 ? leadOf(sql, session, item) : '', entries }
    const { timing, parts } = encodeSegment(id, segment)
    const outputLength = entries.every(({ part }) => part.type === 'tool-output-delta') ? length : null
    sql.run(
      'INSERT INTO runs VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)',
      id,
      session,
      item,
      slice,
      seq,
      outputLength,
      Number(entries.some(isPlan)),
      timing,
      parts,
    )
    addToIndex(sql, id, segment)
  }
  sql.run('DELETE FROM tail WHERE session = ?', session)
  sql.run('UPDATE journals SET tail_size = 0 WHERE session = ?', session)
}

/** Adds a batch to the tail, which is sealed when a turn finishes or a slice is full. */
export function appendBatch(sql: Sql, sessionId: string, { entries, size }: Batch): void {
  const head = headOf(sql, sessionId)
  let { seq, itemCount, openTurn } = head
  let finished = false
  for (const { seq: next, item, part } of entries) {
    if (next !== ++seq) {
      throw new WeftError({
        message: 'Another Weft process has added to this session meanwhile. Send the prompt again.',
      })
    }
    itemCount = Math.max(itemCount, item + 1)
    if (opensTurn(part)) openTurn = item
    if (part.type === 'finish') [openTurn, finished] = [null, true]
  }
  const tailSize = head.tailSize + size
  sql.run(
    'UPDATE journals SET seq = ?, item_count = ?, tail_size = ?, open_turn = ? WHERE session = ?',
    seq,
    itemCount,
    tailSize,
    openTurn,
    head.session,
  )
  if (finished || tailSize >= SLICE_SIZE) seal(sql, head.session, entries)
  else sql.run('INSERT INTO tail VALUES (?, ?, ?)', head.session, seq, JSON.stringify(entries))
  if (finished) recordTurns(sql, sessionId)
}
