import { Effect, Stream } from 'effect'
import type { WeftError } from '../../../common/errors.ts'
import type { FindResult, Found, Snippet } from '../../../common/history.ts'
import type { Sought, Span } from '../../../common/search-text.ts'
import { type Entry, fold, type TranscriptItem } from '../../../common/transcript/index.ts'
import { follow } from '../journal/follow.ts'
import { Journal } from '../journal/journal.ts'
import { inSlices } from '../slices.ts'
import { matchesOf, type ShownField, shownFields } from './shown-fields.ts'
import { agreement, snippetOf } from './snippet.ts'

const MOST_MATCHES = 2000

class Finder {
  readonly #sought: Sought
  readonly #items: TranscriptItem[] = []
  /** How many matches each item has. An item that has changed is not in it. */
  readonly #counts = new Map<number, number>()

  constructor(query: string) {
    this.#sought = { text: query }
  }

  add(entry: Entry): boolean {
    this.#items[entry.item] = fold(this.#items[entry.item], entry)
    this.#counts.delete(entry.item)
    return true
  }

  /** Yields wherever it can pause. */
  *search(): Generator<void, FindResult> {
    let matches: FindResult['matches'] = []
    let total = 0
    for (const item of this.#items.toReversed()) {
      const known = this.#counts.get(item.index)
      const room = MOST_MATCHES - matches.length
      if (known === undefined || (known > 0 && room > 0)) {
        const found = yield* this.#searchItem(item, room)
        if (item === this.#items[item.index]) this.#counts.set(item.index, found.total)
        if (found.total > 0) matches = found.matches.concat(matches)
        total += found.total
      } else total += known
    }
    return { matches, total }
  }

  /** Counts the matches in an item, and describes the last `room` of them. */
  *#searchItem(item: TranscriptItem, room: number): Generator<void, FindResult> {
    let latest: { field: ShownField; span: Span; nth: number }[] = []
    let total = 0
    for (const field of shownFields(item, this.#sought)) {
      const found = matchesOf(field, this.#sought)
      total += found.length
      if (room > 0) latest = latest.concat(found.slice(-room).map((match) => ({ field, ...match }))).slice(-room)
      yield
    }
    yield
    const matches = latest.map(({ field, span, nth }, position) => ({
      item: item.index,
      occurrence: total - latest.length + position,
      field: field.key,
      nth,
      snippet: snippetOf(field.text, span),
    }))
    return { matches, total }
  }
}

/** Every place in a session that has `query`, the middle of a word included, and again as the session goes on. */
export const find = (sessionId: string, query: string): Stream.Stream<FindResult, WeftError, Journal> =>
  Stream.suspend(() => {
    const finder = new Finder(query)
    const result = inSlices(() => finder.search())
    return Stream.changes(follow(sessionId, (entry) => finder.add(entry), result))
  })

function* closestTo(snippet: Snippet, item: TranscriptItem, sought: Sought): Generator<void, Found | null> {
  let best: { found: Found; score: number } | undefined
  for (const field of shownFields(item, sought)) {
    for (const { span, nth } of matchesOf(field, sought)) {
      const score = agreement(snippet, field.text, span)
      if (!best || score > best.score) best = { found: { sought, field: field.key, nth, snippet }, score }
      if (score === 1) return best.found
    }
    yield
  }
  return best?.found ?? null
}

interface Hit {
  readonly sessionId: string
  readonly item: number
  readonly query: string
  readonly snippet: Snippet
}

/** Where a search hit's snippet lies in its whole item. The search saw only one stored piece of that. */
export const locate = Effect.fnUntraced(function* ({ sessionId, item: index, query, snippet }: Hit) {
  const journal = yield* Journal
  const [item] = (yield* journal.page(sessionId, { count: 1, end: index + 1 })).items
  if (!item) return null
  const whole =
    item.type === 'tool' && item.outputOmitted
      ? { ...item, output: yield* journal.output(sessionId, index, 0, Infinity) }
      : item
  return yield* inSlices(() => closestTo(snippet, whole, { text: query, asWords: true }))
})
