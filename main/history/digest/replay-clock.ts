import type { Timeline } from '../../../common/history.ts'
import type { Entry } from '../../../common/transcript/index.ts'

/** A longer silence is idle time, and is skipped. */
const LONGEST_PAUSE_MS = 1200
/** Each item gets a moment of its own, since an imported session has no timing. */
const SHORTEST_ITEM_MS = 150
const MOST_SAMPLES = 40_000

/** When each entry is due in a replay, as samples between which the player interpolates. */
export class ReplayClock {
  readonly #steps: number[] = []
  #samples: Timeline['clock'][number][] = []
  #resolutionMs = 50
  #itemCount = 0
  #itemDue = 0
  #last: Timeline['clock'][number] | undefined

  add({ seq, at, item }: Entry): void {
    const [lastSeq, lastDue, lastAt] = this.#last ?? [0, 0, at]
    if (!this.#last) this.#samples.push([0, 0, at])
    let due = lastDue + Math.min(Math.max(at - lastAt, 0), LONGEST_PAUSE_MS)
    if (item >= this.#itemCount) {
      this.#itemCount = item + 1
      this.#itemDue = due = Math.max(due, this.#itemDue + SHORTEST_ITEM_MS)
      if (lastSeq > 0) this.#steps.push(lastSeq)
    }
    // Both sides of a pause are sampled, so that what came before it is not spread over it.
    if (due - lastDue >= this.#resolutionMs) this.#sampleLast()
    this.#last = [seq, due, at]
    if (due - (this.#samples.at(-1)?.[1] ?? 0) >= this.#resolutionMs) this.#sampleLast()
    if (this.#samples.length > MOST_SAMPLES) {
      this.#samples = this.#samples.filter((_, position) => position % 2 === 0)
      this.#resolutionMs *= 2
    }
  }

  get timing(): Pick<Timeline, 'seq' | 'steps' | 'clock'> {
    this.#sampleLast()
    const seq = this.#last?.[0] ?? 0
    return { seq, steps: [...this.#steps, seq], clock: [...this.#samples] }
  }

  #sampleLast(): void {
    if (this.#last && this.#samples.at(-1) !== this.#last) this.#samples.push(this.#last)
  }
}
