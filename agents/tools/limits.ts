/** The most that one result may put into the model's context, in characters. */
export const RESULT_LIMIT = 40_000

/** `advice` tells the model how to get the rest. */
export function cut(text: string, advice: string, limit = RESULT_LIMIT): string {
  if (text.length <= limit) return text
  return `${text.slice(0, limit).toWellFormed()}\n[Cut: ${text.length - limit} more characters. ${advice}]`
}

export const cutLine = (line: string, limit: number): string =>
  line.length <= limit
    ? line
    : `${line.slice(0, limit).toWellFormed()} [line cut: ${line.length - limit} more characters]`

/** Keeps the start and the end of a stream of text, where a command says what it does and how it went. */
export class Ends {
  #head = ''
  #tail = ''
  #length = 0

  add(text: string): void {
    const room = RESULT_LIMIT / 4 - this.#head.length
    this.#head += text.slice(0, room)
    this.#tail = (this.#tail + text.slice(room)).slice(-RESULT_LIMIT / 2)
    this.#length += text.length
  }

  toString(): string {
    const missing = this.#length - this.#head.length - this.#tail.length
    const note = missing > 0 ? `\n[Cut: ${missing} characters. Send the output to a file, or filter it.]\n` : ''
    return (this.#head + note + this.#tail).toWellFormed()
  }
}
