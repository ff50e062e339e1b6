import { comparable, HUMP, spelledOut, UNSPACED } from '../../../common/search-text.ts'

const WORD = /[\p{L}\p{N}\p{M}]+|\p{Extended_Pictographic}/gu
const UNSPACED_RUN = new RegExp(`(${UNSPACED.source}+)`, 'u')
const LONGEST_WORD = 32
/** Anything longer is data, such as base64, and its humps mean nothing. */
const LONGEST_IDENTIFIER = 80

/** A few signs are spaces once their accent is gone, and a word must stay one word. */
const indexed = (word: string): string => comparable(word).replaceAll(' ', '').slice(0, LONGEST_WORD).toWellFormed()

/** The words of one stretch of letters. Unspaced text gives every pair of characters, and its last one. */
function split(letters: string, withHumps: boolean): string[] {
  return letters.split(UNSPACED_RUN).flatMap((run, position) => {
    if (run === '') return []
    if (position % 2 === 1) return Array.from(comparable(run)).map((one, at, all) => one + (all[at + 1] ?? ''))
    if (!withHumps || run.length > LONGEST_IDENTIFIER) return [indexed(run)]
    return [indexed(run), ...Array.from(run.matchAll(HUMP), ({ index }) => indexed(run.slice(index)))]
  })
}

/** What FTS5's ascii tokenizer takes for a character of a word, and a word that it gets right by itself. */
const TOKEN = String.raw`[A-Za-z\d\x80-\uffff]`
const PLAIN_WORD = String.raw`(?![A-Zv]\d)[A-Za-z\d][a-z\d]{0,${LONGEST_WORD - 1}}(?!${TOKEN})`
const OTHER_WORD = new RegExp(`(?<!${TOKEN})(?!${PLAIN_WORD})${TOKEN}+`, 'g')

/**
 * `text` as the index takes it: each word, and each tail of a camelCase word. Removing a run from the index takes the
 * same words again, so a change here needs a migration that rebuilds the index.
 */
export function indexWords(text: string): string {
  const seen = new Set<string>()
  return spelledOut(text).replace(OTHER_WORD, (stretch) => {
    if (seen.has(stretch)) return ''
    seen.add(stretch)
    return (stretch.match(WORD) ?? []).flatMap((letters) => split(letters, true)).join(' ')
  })
}

/** The words that any text containing `term` has in the index. Its last word may go on there. */
export const termWords = (term: string): string[] =>
  (term.match(WORD) ?? []).flatMap((letters) => split(letters, false))
