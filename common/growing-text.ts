// Both runtimes have it, but it is no part of the language.
declare function structuredClone(text: string): string

/** The most text that is parsed or laid out as one. */
export const pieceLength = 8000

/** Where to cut a line that is longer than a piece: after a space if one is near, and never inside a character. */
export function cutPoint(line: string): number {
  const space = line.slice(0, pieceLength).lastIndexOf(' ')
  if (space > pieceLength / 2) return space + 1
  return (line.codePointAt(pieceLength - 1) ?? 0) > 0xffff ? pieceLength - 1 : pieceLength
}

/** Tells what is new in a text that usually grows at its end. */
export class GrowingText {
  #seen = ''

  /** `restarted`: the text was replaced, and `added` is all of it. */
  take(text: string): { added: string; restarted: boolean } {
    const seen = this.#seen
    this.#seen = text
    if (text.slice(0, seen.length) !== seen) return { added: text, restarted: true }
    // A slice keeps its whole source alive, and each update brings a new and longer source.
    return { added: seen ? structuredClone(text.slice(seen.length)) : text, restarted: false }
  }
}
