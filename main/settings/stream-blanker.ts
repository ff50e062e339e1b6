import { HARMLESS_START, type Redactor } from './redactor.ts'

/** Blanks keys in text that arrives in pieces, also when a key is split between two. */
export class StreamBlanker {
  readonly #redactor: Redactor
  /** The end of the text, while it could be the start of a key, and how much of that end has been passed on. */
  #tail = ''
  #passed = 0

  constructor(redactor: Redactor) {
    this.#redactor = redactor
  }

  next(piece: string): string {
    const text = this.#redactor.text(this.#tail + piece)
    const from = text.startsWith(this.#tail.slice(0, this.#passed)) ? this.#passed : 0
    const tailStart = text.length - this.#redactor.undecidedTail(text)
    const to = Math.max(from, Math.min(text.length, tailStart + HARMLESS_START))
    this.#tail = text.slice(tailStart)
    this.#passed = to - tailStart
    return text.slice(from, to)
  }

  /** What was held back, once the text has ended. */
  rest(): string {
    return this.#tail.slice(this.#passed)
  }
}
