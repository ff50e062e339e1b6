import type { Routine } from '../../common/transcript/routine.ts'
import { RowMap } from './row-map.ts'

/** The item whose row has the routine's line. */
export const headOf = ({ items }: Routine): number => items[0]?.[0] ?? 0

/** The key in `opened` for an extra line that opens by itself in an item's row. It is negative, so no item has it. */
export const lineKey = (index: number): number => -1 - index

export const holds = ({ items }: Routine, item: number): boolean =>
  items.some(([start, end]) => item >= start && item < end)

export function rowMapOf(routines: Iterable<Routine>, opened: readonly number[]): RowMap {
  const closed = [...routines].filter((routine) => !opened.includes(lineKey(headOf(routine))))
  const folded = closed.flatMap(({ items }) =>
    items.map(([start, end], at) => [start + Number(at === 0), end] as const),
  )
  return new RowMap(folded.filter(([start, end]) => end > start))
}
