/** Scripts that are written without spaces, where a word may start at any character. */
export const UNSPACED =
  /[\p{scx=Han}\p{scx=Hira}\p{scx=Kana}\p{sc=Hangul}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}]/u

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

/** Where `query` occurs in `text`, whatever its case and accents. */
export function occurrences(text: string, query: string): number[] {
  const [haystack, needle] = [comparable(text), comparable(query.normalize())]
  const starts: number[] = []
  if (needle === '') return starts
  for (let at = haystack.indexOf(needle); at >= 0; at = haystack.indexOf(needle, at + needle.length)) starts.push(at)
  return starts
}
