import { type AgentPart, type Entry, type Part, type PromptBlock, Sequencer } from '../../../common/transcript/index.ts'

/** Makes journal entries of an agent's replay, which has neither timing nor the ends of turns. */
export class ReplayRecorder {
  firstPrompt: readonly PromptBlock[] = []
  readonly #sequencer = new Sequencer()
  readonly #at: number
  readonly #redactor: { data<T>(data: T): T }
  /** Deltas are joined before keys are blanked, since a key may span several. */
  #held: Extract<AgentPart, { type: 'text-delta' | 'reasoning-delta' }> | undefined
  #turnIsOpen = false

  constructor(at: number, redactor: { data<T>(data: T): T }) {
    this.#at = at
    this.#redactor = redactor
  }

  add(parts: readonly AgentPart[]): Entry[] {
    const entries: Entry[] = []
    for (const part of parts) {
      if (part.type === 'text-delta' || part.type === 'reasoning-delta') {
        const earlier = this.#held?.type === part.type && this.#held.id === part.id ? this.#held.delta : undefined
        if (earlier === undefined) entries.push(...this.#release())
        this.#held = { ...part, delta: (earlier ?? '') + part.delta }
        continue
      }
      entries.push(...(part.type === 'prompt' ? this.end() : this.#release()))
      entries.push(this.#place(part.type === 'tool-output-partial' ? { ...part, delta: undefined } : part))
    }
    return entries
  }

  /** The entries that complete the turn so far. */
  end(): Entry[] {
    const entries = this.#release()
    if (this.#turnIsOpen) entries.push(this.#place({ type: 'finish', id: 'imported', finishReason: 'end_turn' }))
    return entries
  }

  #release(): Entry[] {
    const held = this.#held
    this.#held = undefined
    return held ? [this.#place(held)] : []
  }

  #place(unblanked: Part): Entry {
    const part = this.#redactor.data(unblanked)
    if (part.type === 'prompt' && this.firstPrompt.length === 0) this.firstPrompt = part.blocks
    if (part.type === 'prompt' || part.type === 'finish') this.#turnIsOpen = part.type === 'prompt'
    return this.#sequencer.place(part, this.#at)
  }
}
