import { type Redactor, StreamBlanker } from '../settings/index.ts'

/** The end of a program's output. Keys are blanked before the cut, which could leave half of one. */
export class OutputEnd {
  text = ''
  /** How many characters came before `text`. */
  dropped = 0
  readonly #blanker: StreamBlanker
  readonly #limit: number

  constructor(redactor: Redactor, limit: number) {
    this.#blanker = new StreamBlanker(redactor)
    this.#limit = limit
  }

  readonly add = (piece: string): void => {
    const all = this.text + this.#blanker.next(piece)
    this.text = all.slice(-this.#limit)
    this.dropped += all.length - this.text.length
  }

  /** Once the program has ended: `text`, and what was held back because a key begins like it. */
  get final(): string {
    return this.text + this.#blanker.rest()
  }
}
