import type { ItemRange } from '../../common/transcript/routine.ts'

/** Items from `start` up to `end`. */
export interface Span {
  readonly start: number
  readonly end: number
}

/** Which items have a row. Folded ones have none, and any number of them is passed in one step. */
export class RowMap {
  readonly #folded: readonly ItemRange[]

  /** The ranges do not touch each other, and none starts at 0. */
  constructor(folded: readonly ItemRange[] = []) {
    this.#folded = folded.toSorted(([a], [b]) => a - b)
  }

  /** The row of an item, or the one before it when it is folded. */
  rowAt(item: number): number {
    return (this.#rangeOf(item)?.[0] ?? item + 1) - 1
  }

  rowsIn({ start, end }: Span): number[] {
    const rows: number[] = []
    for (let row = this.rowAt(start); row < end; row = this.#next(row)) rows.push(row)
    return rows
  }

  /** The span with more rows before and after it, within a transcript of `itemCount` items. */
  widen({ start, end }: Span, before: number, after: number, itemCount: number): Span {
    for (let left = before; left > 0 && start > 0; left--) start = this.rowAt(start - 1)
    for (let left = after; left > 0 && end < itemCount; left--) end = this.#next(end - 1) + 1
    return { start, end: Math.min(end, itemCount) }
  }

  foldedIn({ start, end }: Span): ItemRange[] {
    return this.#folded.filter(([from, to]) => from < end && to > start)
  }

  #next(row: number): number {
    return this.#rangeOf(row + 1)?.[1] ?? row + 1
  }

  #rangeOf(item: number): ItemRange | undefined {
    let [low, high] = [0, this.#folded.length]
    while (low < high) {
      const middle = (low + high) >>> 1
      if ((this.#folded[middle]?.[1] ?? 0) <= item) low = middle + 1
      else high = middle
    }
    const range = this.#folded[low]
    return range && range[0] <= item ? range : undefined
  }
}
