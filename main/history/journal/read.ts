import { clipOutput, OUTPUT_KEPT } from '../../../common/transcript/clip.ts'
import { type Entry, fold, type TranscriptItem, type TranscriptPage } from '../../../common/transcript/index.ts'
import type { ItemRange } from '../../../common/transcript/routine.ts'
import type { Sql } from '../../storage/database.ts'
import { type Head, tailOf } from './head.ts'
import { decodeSegment, deltaText, isPlan, SEGMENT_COLUMNS, type SegmentRow } from './segment.ts'

export interface PageRequest {
  readonly count: number
  readonly end?: number | undefined
  readonly seq?: number | undefined
  /** Items to leave out. They count towards `count`. */
  readonly skip?: readonly ItemRange[] | undefined
}

/** A segment, known without reading its text. */
interface SegmentOutline {
  readonly id: number
  readonly item: number
  readonly slice: number
  readonly outputLength: number | null
}

/** How many entries of small slices are gathered into one batch. */
const BATCH_ENTRIES = 1000
const BATCH_SIZE = 256 * 1024

const outlinesOf = (sql: Sql, session: number, start: number, end: number, seq: number): SegmentOutline[] =>
  sql.all(
    `SELECT id, item, slice, output_length AS outputLength FROM runs INDEXED BY runs_by_item
     WHERE session = ? AND item >= ? AND item < ? AND seq <= ? ORDER BY item, slice`,
    session,
    start,
    end,
    seq,
  )

const entriesOf = (sql: Sql, { id }: SegmentOutline): readonly Entry[] =>
  decodeSegment(sql.get(`SELECT ${SEGMENT_COLUMNS} FROM runs WHERE id = ?`, id) as SegmentRow).entries

/** The next entries after `after`, in order: a bounded batch, which is empty only at the end. */
export function entriesAfter(sql: Sql, session: number, after: number): Entry[] {
  const batch: Entry[] = []
  let size = 0
  for (let reached = after; batch.length < BATCH_ENTRIES && size < BATCH_SIZE;) {
    const rows = sql.all<SegmentRow & { slice: number }>(
      `SELECT ${SEGMENT_COLUMNS}, slice FROM runs
       WHERE session = ?1 AND slice = (SELECT min(slice) FROM runs WHERE session = ?1 AND slice > ?2)`,
      session,
      reached,
    )
    if (rows.length === 0) return batch.sort(bySeq).concat(tailOf(sql, session, after))
    for (const row of rows) {
      const segment = decodeSegment(row)
      for (const entry of segment.entries) if (entry.seq > after) batch.push(entry)
      size += segment.size
      reached = row.slice
    }
  }
  return batch.sort(bySeq)
}

const bySeq = (a: Entry, b: Entry): number => a.seq - b.seq

/** Items are numbered in the order of their first entries, so a binary search finds how many there were. */
function itemCountAt(sql: Sql, head: Head, tail: readonly Entry[], seq: number): number {
  if (seq >= head.seq) return head.itemCount
  const firstSeq = (item: number): number =>
    (
      sql.get<{ seq: number }>(
        'SELECT seq FROM runs INDEXED BY runs_by_item WHERE session = ? AND item = ? ORDER BY slice LIMIT 1',
        head.session,
        item,
      ) ?? tail.find((entry) => entry.item === item)
    )?.seq ?? Infinity
  let [low, high] = [0, head.itemCount]
  while (low < high) {
    const middle = (low + high) >>> 1
    if (firstSeq(middle) <= seq) low = middle + 1
    else high = middle
  }
  return low
}

/** The segments of one item whose output lies wholly before the end that a page keeps. */
function segmentsToPassOver(segments: readonly SegmentOutline[], seq: number): Set<SegmentOutline> {
  const passed = new Set<SegmentOutline>()
  let kept = 0
  for (const segment of segments.toReversed()) {
    if (segment.outputLength === null || segment.slice > seq) continue
    if (kept >= OUTPUT_KEPT) passed.add(segment)
    kept += segment.outputLength
  }
  return passed
}

export function readPage(sql: Sql, head: Head, request: PageRequest): TranscriptPage {
  const seq = Math.max(0, Math.min(request.seq ?? head.seq, head.seq))
  const tail = tailOf(sql, head.session)
  const itemCount = itemCountAt(sql, head, tail, seq)
  const end = Math.min(request.end ?? itemCount, itemCount)
  const start = Math.max(0, end - request.count)
  const items = new Map<number, TranscriptItem>()
  const skips = (item: number): boolean => request.skip?.some(([from, to]) => item >= from && item < to) ?? false
  const add = (entry: Entry): void => {
    if (entry.seq <= seq) items.set(entry.item, fold(items.get(entry.item), entry))
  }
  for (const [index, segments] of Map.groupBy(outlinesOf(sql, head.session, start, end, seq), ({ item }) => item)) {
    if (skips(index)) continue
    const passed = segmentsToPassOver(segments, seq)
    for (const segment of segments) {
      const item = items.get(index)
      if (item?.type === 'tool' && passed.has(segment)) {
        const outputOmitted = (item.outputOmitted ?? 0) + item.output.length + (segment.outputLength ?? 0)
        items.set(index, { ...item, output: '', outputOmitted })
      } else entriesOf(sql, segment).forEach(add)
    }
  }
  for (const entry of tail) if (entry.item >= start && entry.item < end && !skips(entry.item)) add(entry)
  return { items: Array.from(items.values(), clipOutput), itemCount, seq }
}

/** A stretch of a tool's whole output. Only the segments that hold it are read. */
export function readOutput(sql: Sql, head: Head, item: number, start: number, length: number): string {
  let pieces: { readonly length: number; text(): string }[] = []
  const add = ({ part }: Entry): void => {
    if (part.type === 'tool-output-delta') pieces.push({ length: part.delta.length, text: () => part.delta })
    else if ('output' in part && part.output !== undefined) {
      const { output } = part
      pieces = [{ length: output.length, text: () => output }]
    }
  }
  for (const segment of outlinesOf(sql, head.session, item, item + 1, head.seq)) {
    if (segment.outputLength === null) entriesOf(sql, segment).forEach(add)
    else pieces.push({ length: segment.outputLength, text: () => deltaText(entriesOf(sql, segment)) })
  }
  for (const entry of tailOf(sql, head.session)) if (entry.item === item) add(entry)

  let stretch = ''
  let offset = 0
  for (const piece of pieces) {
    const [from, to] = [Math.max(0, start - offset), Math.min(piece.length, start + length - offset)]
    if (from < to) stretch += piece.text().slice(from, to)
    offset += piece.length
  }
  return stretch
}

/** The entry that an item began with. */
export function firstEntryOf(sql: Sql, head: Head, item: number): Entry | undefined {
  const [segment] = outlinesOf(sql, head.session, item, item + 1, head.seq)
  return segment ? entriesOf(sql, segment)[0] : tailOf(sql, head.session).find((entry) => entry.item === item)
}

/** The latest plan as it was at `seq`, however far back it lies. */
export function readPlan(sql: Sql, head: Head, seq: number): TranscriptItem | undefined {
  const sealed = sql.get<{ item: number }>(
    'SELECT item FROM runs INDEXED BY runs_of_plans WHERE is_plan AND session = ? AND seq <= ? ORDER BY item DESC LIMIT 1',
    head.session,
    seq,
  )
  const unsealed = tailOf(sql, head.session).filter((entry) => entry.seq <= seq && isPlan(entry))
  const item = Math.max(sealed?.item ?? -1, ...unsealed.map((entry) => entry.item))
  return item < 0 ? undefined : readPage(sql, head, { count: 1, end: item + 1, seq }).items[0]
}
