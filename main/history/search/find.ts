import { Effect } from 'effect'
import type { FindResult } from '../../../common/history.ts'
import { occurrences } from '../../../common/search-text.ts'
import type { TranscriptItem } from '../../../common/transcript/index.ts'
import { breathe, withinSlice } from '../slices.ts'
import { itemText } from './item-text.ts'
import { snippetOf } from './snippet.ts'

const MOST_MATCHES = 2000

/** Every place in a transcript that has `query`, the middle of a word included. */
export const find = Effect.fnUntraced(function* (
  items: readonly TranscriptItem[],
  query: string,
): Effect.fn.Return<FindResult> {
  const matches: FindResult['matches'][number][] = []
  const { length } = query.normalize()
  let total = 0
  let next = items.length
  const step = (): boolean => {
    const item = items[--next]
    if (!item) return false
    const text = itemText(item)
    const starts = occurrences(text, query)
    total += starts.length
    for (let occurrence = starts.length - 1; occurrence >= 0 && matches.length < MOST_MATCHES; occurrence--) {
      const start = starts[occurrence] ?? 0
      matches.push({ item: item.index, occurrence, snippet: snippetOf(text, [start, start + length]) })
    }
    return true
  }
  while (withinSlice(step)) yield* breathe
  return { matches: matches.reverse(), total }
})
