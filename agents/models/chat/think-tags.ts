import type { ContentBlockDelta } from '@strands-agents/sdk'

const OPEN = '<think>'
const CLOSE = '</think>'

/** How much of the end of the text could be the start of the closing tag. */
function openEnd(text: string): number {
  const at = text.lastIndexOf('<')
  return at >= 0 && CLOSE.startsWith(text.slice(at)) ? text.length - at : 0
}

/** A server that does not parse a model's reasoning leaves it in tags at the start of the answer. This takes it out. */
export class ThinkTags {
  #place: 'before' | 'inside' | 'after' | 'answer' = 'before'
  /** What may turn out to be a part of a tag. */
  #held = '';

  *read(piece: string): Generator<ContentBlockDelta> {
    this.#held += piece
    if (this.#place === 'before') {
      const start = this.#held.trimStart()
      if (start.startsWith(OPEN)) [this.#place, this.#held] = ['inside', start.slice(OPEN.length)]
      else if (OPEN.startsWith(start)) return
      else this.#place = 'answer'
    }
    if (this.#place === 'inside') {
      const end = this.#held.indexOf(CLOSE)
      yield* this.#release(end < 0 ? this.#held.length - openEnd(this.#held) : end)
      if (end < 0) return
      ;[this.#place, this.#held] = ['after', this.#held.slice(CLOSE.length)]
    }
    if (this.#place === 'after' && (this.#held = this.#held.trimStart())) this.#place = 'answer'
    yield* this.#release(this.#held.length)
  }

  /** An answer of blanks alone is dropped: Anthropic would refuse it after a switch of models. */
  *end(): Generator<ContentBlockDelta> {
    if (this.#held.trim()) yield* this.#release(this.#held.length)
  }

  *#release(length: number): Generator<ContentBlockDelta> {
    const text = this.#held.slice(0, length)
    this.#held = this.#held.slice(length)
    if (text) yield this.#place === 'inside' ? { type: 'reasoningContentDelta', text } : { type: 'textDelta', text }
  }
}
