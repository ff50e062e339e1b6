import { cutPoint, GrowingText, pieceLength } from '../../../common/growing-text.ts'

export const pieceLines = 50

/** The lines of a text, each with its line break. */
export const linesOf = (text: string): string[] => text.match(/[^\n]*\n|[^\n]+/g) ?? []

/** The length of the first piece, once `text` is long enough to finish one. */
function firstPiece(text: string): number | undefined {
  const head = text.slice(0, pieceLength)
  let end = 0
  for (let lines = 0; lines < pieceLines; lines++) {
    const next = head.indexOf('\n', end) + 1
    if (next === 0) return text.length > pieceLength ? end || cutPoint(text) : undefined
    end = next
  }
  return end
}

/** Cuts a growing text into pieces of whole lines. Only the last piece ever changes. */
export class LineCutter {
  readonly #text = new GrowingText()
  #finished: string[] = []
  #rest = ''

  cut(text: string): readonly string[] {
    const { added, restarted } = this.#text.take(text)
    if (restarted) this.#finished = []
    this.#rest = restarted ? added : this.#rest + added
    for (let end = firstPiece(this.#rest); end !== undefined; end = firstPiece(this.#rest)) {
      this.#finished.push(this.#rest.slice(0, end))
      this.#rest = this.#rest.slice(end)
    }
    return this.#rest ? [...this.#finished, this.#rest] : [...this.#finished]
  }
}
