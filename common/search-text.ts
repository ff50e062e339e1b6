/** Scripts that are written without spaces, where a word may start at any character. */
export const UNSPACED =
  /[\p{scx=Han}\p{scx=Hira}\p{scx=Kana}\p{sc=Hangul}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}]/u

export type Span = readonly [start: number, end: number]

/** What may stand for other characters, such as ß, ﬁ and ㎏, and a letter that is written apart from its marks. */
const SHORTHAND =
  /[A-Za-z\u0370-\u04ff\u3041-\u3096\u30a1-\u30fa][\u0300-\u036f\u3099\u309a]{1,4}|[ｦ-ﾝ][ﾞﾟ]|[^\0-\x7f](?<=[æœ\p{Changes_When_NFKC_Casefolded}])/gu
const spellings = new Map(Object.entries({ ß: 'ss', ẞ: 'SS', æ: 'ae', Æ: 'AE', œ: 'oe', Œ: 'OE' }))

function spellingOf(sign: string): string {
  if (!spellings.has(sign)) spellings.set(sign, sign.normalize('NFKC'))
  return spellings.get(sign) as string
}

/** `text` with ligatures and other compatibility forms as the plain characters that they stand for. */
export const spelledOut = (text: string): string => text.replace(SHORTHAND, spellingOf)

/** Where spans of `spelledOut(text)` lie in `text`. One that has a part of a ligature takes all of it. */
function originalSpans(text: string, spans: readonly Span[]): Span[] {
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
function matchesIn(text: string, query: string): Span[] {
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

/** The place before "Name" in "userName" and in "HTTPName", and before the number in "TS2345" and in "v1". */
export const HUMP =
  /(?<=[\p{Ll}\p{N}])(?=\p{Lu})|(?<=\p{Lu})(?=\p{Lu}\p{Ll})|(?<=\p{Lu}|(?<![\p{L}\p{N}\p{M}])v)(?=\p{N})/gu

const INSIDE_WORD = /(?<=[\p{L}\p{N}\p{M}])[\p{L}\p{N}\p{M}]/uy
const AT_HUMP = new RegExp(`${HUMP.source}|(?<=${UNSPACED.source})|(?=${UNSPACED.source})`, 'uy')

/** Whether the index can find what begins at this place. It cannot find the middle of a plain word. */
function startsWord(text: string, at: number): boolean {
  INSIDE_WORD.lastIndex = AT_HUMP.lastIndex = at
  return !INSIDE_WORD.test(text) || AT_HUMP.test(text)
}

/** A phrase in quotes, which may still be open while it is typed, or anything up to the next space. */
const TERM = /"([^"]+)(?:"(?=\s|$)|$)|\S+/g

/** The terms of a search. */
export const termsOf = (typed: string): string[] =>
  Array.from(typed.normalize().matchAll(TERM), ([whole, phrase]) => spelledOut(phrase ?? whole).trim()).filter(Boolean)

const escaped = (text: string): string => text.replace(/[$()*+.?[\\\]^{|}]/g, '\\$&')

/** For each term, the first `most` places where it begins a word of `text`. */
export function termSpans(text: string, terms: readonly string[], most = Infinity): Span[][] {
  const spelled = spelledOut(text)
  const plain = comparable(spelled)
  return terms.map((term) => {
    const pattern = new RegExp(comparable(term).split(/\s+/).map(escaped).join('\\s+'), 'g')
    const spans: Span[] = []
    for (let found; spans.length < most && (found = pattern.exec(plain));) {
      if (startsWord(spelled, found.index)) spans.push([found.index, pattern.lastIndex])
      else pattern.lastIndex = found.index + 1
    }
    return originalSpans(text, spans)
  })
}

/** What is looked for: by Find, the text anywhere; by a search, `asWords`, each of its terms at the start of a word. */
export interface Sought {
  readonly text: string
  readonly asWords?: boolean
}

/** The matches in a text, in order. Main counts them in what is stored, and the window in what it has drawn. */
export function spansIn(text: string, sought: Sought): Span[] {
  if (!sought.asWords) return matchesIn(text, sought.text)
  return termSpans(text, termsOf(sought.text))
    .flat()
    .sort((a, b) => a[0] - b[0] || b[1] - a[1])
    .filter(([start], position, all) => start !== all[position - 1]?.[0])
}
