import type { AgentPart } from '../../../common/transcript/index.ts'

export type TextKind = 'text' | 'reasoning'

/** The stretch of answer or reasoning that is being written. Anything else that happens ends it. */
export class TextRun {
  readonly #emit: (part: AgentPart) => void
  readonly #nextId: () => string
  #kind: TextKind | undefined
  #id = ''
  #messageId: unknown
  /** White space that nothing has followed yet. Alone it would make an empty item. */
  #blank = ''

  constructor(emit: (part: AgentPart) => void, nextId: () => string) {
    this.#emit = emit
    this.#nextId = nextId
  }

  get isOpen(): boolean {
    return this.#kind !== undefined
  }

  write(kind: TextKind, text: string, messageId: unknown): void {
    let delta = text
    if (kind !== this.#kind || (messageId != null && this.#messageId != null && messageId !== this.#messageId)) {
      if (text.trim() === '') {
        this.#blank = (this.#blank + text).slice(-1024)
        return
      }
      delta = this.#blank + text
      this.end()
      this.#kind = kind
      this.#id = this.#nextId()
      this.#messageId = messageId
      this.#emit({ type: `${kind}-start`, id: this.#id })
    }
    this.#blank = ''
    this.#emit({ type: kind === 'text' ? 'text-delta' : 'reasoning-delta', id: this.#id, delta })
  }

  end(): void {
    if (this.#kind) this.#emit({ type: `${this.#kind}-end`, id: this.#id })
    this.#kind = undefined
    this.#blank = ''
  }
}
