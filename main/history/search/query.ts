import type { Snippet } from '../../../common/history.ts'
import { type Span, termSpans, termsOf } from '../../../common/search-text.ts'
import { SNIPPET_REACH, snippetOf } from './snippet.ts'
import { termWords } from './words.ts'

/** Each costs look-ups, and more would narrow the candidates no further. The longest are taken, as the rarest. */
const MOST_INDEX_WORDS = 12
/** How many places of one term in one text are weighed for the snippet. */
const MOST_PLACES = 200

export interface QueryWord {
  readonly word: string
  readonly isPrefix: boolean
}

/** What someone typed. An item matches when its texts have every term, each beginning where a word does. */
export interface Query {
  /** The index has all of these for any item that matches. There are none when the terms have no letters. */
  readonly words: readonly QueryWord[]
  /** The first place where the most terms stand together. */
  match(texts: Iterable<{ readonly text: string }>): Snippet | undefined
}

export function parseQuery(typed: string): Query | undefined {
  const terms = termsOf(typed)
  if (terms.length === 0) return undefined
  const words = terms.flatMap((term) =>
    termWords(term).map((word, at, all) => ({ word, isPrefix: at === all.length - 1 })),
  )
  return {
    words: words.sort((a, b) => b.word.length - a.word.length).slice(0, MOST_INDEX_WORDS),
    match(texts) {
      const missing = new Set(terms.keys())
      let best: { text: string; span: Span; spans: Span[]; together: number } | undefined
      for (const { text } of texts) {
        const byTerm = termSpans(text, terms, MOST_PLACES)
        for (const [term, spans] of byTerm.entries()) if (spans.length > 0) missing.delete(term)
        const spans = byTerm.flat().sort(([a], [b]) => a - b)
        for (const span of spans) {
          const follows = ([start, end]: Span): boolean => start >= span[0] && end <= span[1] + SNIPPET_REACH
          const together = byTerm.filter((others) => others.some(follows)).length
          if (together > (best?.together ?? 0)) best = { text, span, spans, together }
          if (together === terms.length) return snippetOf(text, span, spans)
        }
      }
      return best && missing.size === 0 ? snippetOf(best.text, best.span, best.spans) : undefined
    },
  }
}
