import { type Routine, RoutineCalls } from '../../../common/transcript/routine.ts'
import { type Cost, type Entry, fold, opensTurn, type TranscriptItem } from '../../../common/transcript/index.ts'
import type { Sql } from '../../storage/database.ts'
import type { Head } from '../journal/head.ts'
import { readPage } from '../journal/read.ts'
import { decodeSegment, SEGMENT_COLUMNS, type SegmentRow } from '../journal/segment.ts'

// The table `finished_turns` has a row for each finished turn, so that neither usage nor folding has to read a transcript.

const SEGMENTS_AFTER = `SELECT id, item FROM runs INDEXED BY runs_by_item
  WHERE session = ? AND item > ? AND item <= ? AND output_length IS NULL ORDER BY item, slice`
const ITEMS_PER_READ = 64

const entriesOf = (sql: Sql, id: number): readonly Entry[] =>
  decodeSegment(sql.get(`SELECT ${SEGMENT_COLUMNS} FROM runs WHERE id = ?`, id) as SegmentRow).entries

/** The sealed items after `after`, without their streamed text and output. */
function* outlinesAfter(sql: Sql, { session, itemCount }: Head, after: number): Generator<TranscriptItem> {
  for (let from = after; from < itemCount; from += ITEMS_PER_READ) {
    const segments = sql.all<{ id: number; item: number }>(SEGMENTS_AFTER, session, from, from + ITEMS_PER_READ)
    for (const ofItem of Map.groupBy(segments, ({ item }) => item).values()) {
      let item: TranscriptItem | undefined
      for (const { id } of ofItem) {
        if (item && item.type !== 'tool') break
        for (const entry of entriesOf(sql, id))
          if (!item || !entry.part.type.endsWith('-delta')) item = fold(item, entry)
      }
      if (item) yield item
    }
  }
}

const lastRecorded = (sql: Sql, session: number): number =>
  sql.get<{ item: number | null }>('SELECT max(last_item) AS item FROM finished_turns WHERE session = ?', session)
    ?.item ?? -1

/** Adds the row of the first finished turn that has none. Tells whether there was one. */
export function recordNextTurn(sql: Sql, head: Head): boolean {
  let calls = new RoutineCalls()
  let started: number | undefined
  for (const item of outlinesAfter(sql, head, lastRecorded(sql, head.session))) {
    if (opensTurn(item)) [started, calls] = [item.at, new RoutineCalls()]
    if (item.type !== 'finish') {
      calls.add(item)
      continue
    }
    const { inputTokens, outputTokens, totalTokens } = item.usage ?? {}
    const routine = calls.summary(item.seq, (index) => readPage(sql, head, { count: 1, end: index + 1 }).items[0])
    sql.run(
      `INSERT INTO finished_turns (session, last_item, at, working_ms, tokens, routine, agent)
       SELECT ?1, ?2, ?3, ?4, ?5, ?6, agent FROM sessions WHERE key = ?1`,
      head.session,
      item.index,
      item.at,
      // An agent's own replay has no timing.
      started !== undefined && item.at > started ? item.at - started : null,
      totalTokens ?? (inputTokens === undefined || outputTokens === undefined ? null : inputTokens + outputTokens),
      routine ? JSON.stringify(routine) : null,
    )
    return true
  }
  return false
}

/**
 * Agents report what the whole session has cost so far, so the latest turn is charged what that has grown by. A total
 * that has fallen is that of an agent which started counting again.
 */
export function chargeLatestTurn(sql: Sql, session: number, { amount, currency }: Cost): void {
  const latest = lastRecorded(sql, session)
  const before = sql.get<Cost>(
    `SELECT cost_so_far AS amount, currency FROM finished_turns
     WHERE session = ? AND last_item < ? AND cost_so_far IS NOT NULL ORDER BY last_item DESC LIMIT 1`,
    session,
    latest,
  )
  const earlier = before?.currency === currency && before.amount <= amount ? before.amount : 0
  // The same total again may be left over from the earlier turn, and says nothing of this one.
  if (amount === earlier && earlier > 0) return
  sql.run(
    `UPDATE finished_turns SET cost = ?3, cost_so_far = ?4, currency = ?5
     WHERE session = ?1 AND last_item = ?2 AND (cost_so_far IS NULL OR cost_so_far < ?4)`,
    session,
    latest,
    amount - earlier,
    amount,
    currency,
  )
}

export function setModelOfLatestTurn(sql: Sql, session: number, model: string): void {
  sql.run(
    'UPDATE finished_turns SET model = ? WHERE session = ? AND last_item = ?',
    model,
    session,
    lastRecorded(sql, session),
  )
}

/** The routine calls of each finished turn that has an item from `start` up to `end`, as they were at `seq`. */
export function routinesAround(sql: Sql, session: number, start: number, end: number, seq: number): Routine[] {
  const rows = sql.all<{ routine: string }>(
    `SELECT routine FROM finished_turns WHERE session = ?1 AND routine IS NOT NULL AND last_item >= ?2
       AND last_item <= coalesce((SELECT min(last_item) FROM finished_turns WHERE session = ?1 AND last_item >= ?3), ?3)`,
    session,
    start,
    end - 1,
  )
  return rows.map((row): Routine => JSON.parse(row.routine)).filter((routine) => routine.seq <= seq)
}
