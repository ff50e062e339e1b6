import { RegExp as Pattern } from 'effect'
import type { Snippet } from '../../../common/history.ts'
import { comparable, originalSpans, type Span, spelledOut } from '../../../common/search-text.ts'
import { snippetOf } from './snippet.ts'
import { startsWord, termWords } from './words.ts'

/** A phrase in quotes, which may still be open while it is typed, or anything up to the next space. */
const TERM = /"([^"]+)(?:"(?=\s|$)|$)|\S+/g
/** More words would narrow the candidates no further. */
const MOST_INDEX_WORDS = 12
const MOST_MARKS = 8

export interface QueryWord {
  readonly word: string
  readonly isPrefix: boolean
}

/** What someone typed. A text matches when it has every term, each beginning where a word does. */
export interface Query {
  /** The index has all of these for any text that matches. There are none when the terms have no letters. */
  readonly words: readonly QueryWord[]
  match(text: string): Snippet | undefined
}

function spansOf(pattern: RegExp, text: string, plain: string): Span[] {
  const spans: Span[] = []
  pattern.lastIndex = 0
  for (let found; spans.length < MOST_MARKS && (found = pattern.exec(plain));) {
    if (startsWord(text, found.index)) spans.push([found.index, pattern.lastIndex])
    else pattern.lastIndex = found.index + 1
  }
  return spans
}

export function parseQuery(typed: string): Query | undefined {
  const terms = Array.from(typed.normalize().matchAll(TERM), ([whole, phrase]) =>
    spelledOut(phrase ?? whole).trim(),
  ).filter(Boolean)
  if (terms.length === 0) return undefined
  const words = terms.flatMap((term) =>
    termWords(term).map((word, at, all) => ({ word, isPrefix: at === all.length - 1 })),
  )
  const patterns = terms.map((term) => new RegExp(comparable(term).split(/\s+/).map(Pattern.escape).join('\\s+'), 'g'))
  return {
    words: words.slice(0, MOST_INDEX_WORDS),
    match(text) {
      const spelled = spelledOut(text)
      const plain = comparable(spelled)
      const spans: Span[] = []
      for (const pattern of patterns) {
        const found = spansOf(pattern, spelled, plain)
        if (found.length === 0) return undefined
        spans.push(...found)
      }
      const marks = originalSpans(text, spans)
      return snippetOf(text, marks[0] as Span, marks)
    },
  }
}
