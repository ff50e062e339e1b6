import { Effect, Stream } from 'effect'
import type { WeftError } from '../../../common/errors.ts'
import type { FindResult } from '../../../common/history.ts'
import { matchesIn, occurrences, type Span } from '../../../common/search-text.ts'
import { type Entry, fold, type TranscriptItem } from '../../../common/transcript/index.ts'
import { follow } from '../journal/follow.ts'
import type { Journal } from '../journal/journal.ts'
import { breathe, withinSlice } from '../slices.ts'
import { rawItemText, readable } from './item-text.ts'
import { snippetOf } from './snippet.ts'

const MOST_MATCHES = 2000
/** A long text is searched in pieces of about this size, between which other work can run. */
const PIECE = 128 * 1024

/** Pieces end with a line, which no query spans. A longer line is cut where that splits no match. */
function* piecesOf(text: string, query: string): Generator<string> {
  for (let start = 0, end = 0; start < text.length; start = end) {
    end = start + PIECE
    const lineEnd = text.slice(end, end + PIECE).indexOf('\n')
    const reach = Math.min(query.length, PIECE / 2)
    end += lineEnd >= 0 ? lineEnd : (occurrences(text.slice(end - reach, end + reach), query)[0] ?? reach) - reach
    yield readable(text.slice(start, end))
  }
}

class Finder {
  readonly #query: string
  readonly #items: TranscriptItem[] = []
  /** How many matches each item has. An item that has changed is not in it. */
  readonly #counts = new Map<number, number>()

  constructor(query: string) {
    this.#query = query.normalize()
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
    let latest: { piece: string; span: Span }[] = []
    let total = 0
    for (const piece of piecesOf(rawItemText(item), this.#query)) {
      const spans = matchesIn(piece, this.#query)
      total += spans.length
      if (room > 0) latest = latest.concat(spans.slice(-room).map((span) => ({ piece, span }))).slice(-room)
      yield
    }
    const matches = latest.map(({ piece, span }, position) => ({
      item: item.index,
      occurrence: total - latest.length + position,
      snippet: snippetOf(piece, span),
    }))
    return { matches, total }
  }
}

/** Every place in a session that has `query`, the middle of a word included, and again as the session goes on. */
export const find = (sessionId: string, query: string): Stream.Stream<FindResult, WeftError, Journal> =>
  Stream.suspend(() => {
    const finder = new Finder(query)
    const result = Effect.gen(function* () {
      const search = finder.search()
      let step = search.next()
      while (!step.done) {
        if (withinSlice(() => !(step = search.next()).done)) yield* breathe
      }
      return step.value
    })
    return Stream.changes(follow(sessionId, (entry) => finder.add(entry), result))
  })
