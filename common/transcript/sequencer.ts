import type { Entry, Part } from './parts.ts'

/** How far a session's journal reaches. */
export interface Position {
  readonly seq: number
  readonly itemCount: number
}

/** Whether a part or an item is the prompt that a turn begins with. */
export const opensTurn = ({ type, midTurn }: { readonly type: string; readonly midTurn?: boolean }): boolean =>
  type === 'prompt' && !midTurn

/** Parts with the same key belong to one item. A part with no key is an item by itself. */
function itemKey(part: Part): string | undefined {
  if ('toolCallId' in part) return `tool ${part.toolCallId}`
  if (part.type === 'update') return 'id' in part.update ? `${part.update.kind} ${part.update.id}` : undefined
  if (part.type === 'finish' || !('id' in part)) return undefined
  return `${part.type.startsWith('text') ? 'text' : 'reasoning'} ${part.id}`
}

/** Gives each part of a session its sequence number and its item. */
export class Sequencer {
  #seq: number
  #itemCount: number
  readonly #items = new Map<string, number>()
  readonly #openCalls = new Set<string>()

  constructor({ seq, itemCount }: Position = { seq: 0, itemCount: 0 }) {
    this.#seq = seq
    this.#itemCount = itemCount
  }

  get position(): Position {
    return { seq: this.#seq, itemCount: this.#itemCount }
  }

  place(part: Part, at: number): Entry {
    if (opensTurn(part)) this.#forgetEarlierTurns()
    const key = itemKey(part)
    let item = key === undefined ? undefined : this.#items.get(key)
    if (item === undefined) {
      item = this.#itemCount++
      if (key !== undefined) this.#items.set(key, item)
      if (key !== undefined && 'toolCallId' in part) this.#openCalls.add(key)
    }
    if (key !== undefined && (part.type === 'tool-output-available' || part.type === 'tool-output-error')) {
      this.#openCalls.delete(key)
    }
    return { seq: ++this.#seq, at, item, part }
  }

  /** Undoes the latest `place`, of a part that is an item by itself. */
  takeBack({ seq, item }: Entry): void {
    this.#seq = seq - 1
    this.#itemCount = item
  }

  /** Agents reuse ids from turn to turn. Only a call that is still running keeps its item. */
  #forgetEarlierTurns(): void {
    for (const key of this.#items.keys()) if (!this.#openCalls.has(key)) this.#items.delete(key)
  }
}
