/** Scripts that are written without spaces, where a word may start at any character. */
export const UNSPACED =
  /[\p{scx=Han}\p{scx=Hira}\p{scx=Kana}\p{sc=Hangul}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}]/u

export type Span = readonly [start: number, end: number]

/** What may stand for other characters, such as ß, ﬁ and ㎏. Half-width kana have their voicing mark apart. */
const SHORTHAND = /[ｦ-ﾝ][ﾞﾟ]|[^\0-\x7f](?<=[æœ\p{Changes_When_NFKC_Casefolded}])/gu
const spellings = new Map(Object.entries({ ß: 'ss', ẞ: 'SS', æ: 'ae', Æ: 'AE', œ: 'oe', Œ: 'OE' }))

function spellingOf(sign: string): string {
  if (!spellings.has(sign)) spellings.set(sign, sign.normalize('NFKC'))
  return spellings.get(sign) as string
}

/** `text` with ligatures and other compatibility forms as the plain characters that they stand for. */
export const spelledOut = (text: string): string => text.replace(SHORTHAND, spellingOf)

/** Where spans of `spelledOut(text)` lie in `text`. One that has a part of a ligature takes all of it. */
export function originalSpans(text: string, spans: readonly Span[]): Span[] {
  if (spans.length === 0) return []
  const resized: { readonly was: Span; readonly is: Span }[] = []
  let shift = 0
  for (const { 0: sign, index } of text.matchAll(SHORTHAND)) {
    const { length } = spellingOf(sign)
    if (length === sign.length) continue
    resized.push({ was: [index, index + sign.length], is: [index + shift, index + shift + length] })
    shift += length - sign.length
  }
  const sourceOf = (at: number): Span => {
    let [low, high] = [0, resized.length]
    while (low < high) {
      const middle = (low + high) >>> 1
      if ((resized[middle]?.is[0] ?? 0) <= at) low = middle + 1
      else high = middle
    }
    const { was, is } = resized[low - 1] ?? { was: [0, 0], is: [0, 0] }
    return at < is[1] ? was : [was[1] + at - is[1], was[1] + at - is[1] + 1]
  }
  return spans.map(([start, end]) => [sourceOf(start)[0], sourceOf(end - 1)[1]])
}

const NOT_ASCII = /[^\0-\x7f]/gu
/** Letters that Unicode does not decompose, and the curly quotes that models write and people do not type. */
const plainLetters = new Map(Array.from('øØłŁđĐıς‘’“”', (letter, at) => [letter, `oollddiσ''""`.charAt(at)]))

function plainLetter(letter: string): string {
  let plain = plainLetters.get(letter)
  if (plain === undefined) {
    const bare = letter
      .normalize('NFKD')
      .replace(/[\u0300-\u036f]/g, '')
      .toLowerCase()
    plain = bare.length === letter.length ? bare : letter
    plainLetters.set(letter, plain)
  }
  return plain
}

/** `text` without case and accents. It keeps its length, so a place in one is the same place in the other. */
export const comparable = (text: string): string => text.replace(NOT_ASCII, plainLetter).toLowerCase()

/** One form for all the ways to write `text`. */
export const searchable = (text: string): string => comparable(spelledOut(text.normalize()))

/** Where `query` occurs in `text`, whatever its case, accents and ligatures. */
export function matchesIn(text: string, query: string): Span[] {
  const [haystack, needle] = [comparable(spelledOut(text)), searchable(query)]
  const spans: Span[] = []
  if (needle === '') return spans
  for (let at = haystack.indexOf(needle); at >= 0; at = haystack.indexOf(needle, at + needle.length)) {
    spans.push([at, at + needle.length])
  }
  // Both halves of a ß are one match of "s".
  return originalSpans(text, spans).filter(([start], position, all) => start !== all[position - 1]?.[0])
}

export const occurrences = (text: string, query: string): number[] => matchesIn(text, query).map(([start]) => start)
