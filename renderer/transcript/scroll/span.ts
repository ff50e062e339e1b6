import type { RowMap, Span } from '../row-map.ts'
import { childAt } from './place.ts'

/** Rows are drawn until they reach this far past the screen, and dropped once they are much farther. */
const drawnMargin = 300
const keptMargin = 1800
export const mostRows = 500

/** The height that stands for a row that is not drawn. Browsers cannot scroll more than some millions of pixels. */
export const rowGuess = (itemCount: number): number => Math.min(64, 8e6 / itemCount)

export function spanAround(map: RowMap, item: number, itemCount: number): Span {
  const at = Math.min(item, itemCount)
  return map.widen({ start: at, end: at }, 6, 6, itemCount)
}

export interface Drawn extends Span {
  /** The item of each row. */
  readonly rows: readonly number[]
  readonly map: RowMap
  readonly itemCount: number
}

/** The span that covers the screen, given where its present rows lie. `inUse` rows are not dropped. */
export function fitSpan(drawn: Drawn, rows: Element, screen: DOMRect, inUse: (row: Element) => boolean): Span {
  const { top, bottom } = rows.getBoundingClientRect()
  const { map, itemCount } = drawn
  const size = drawn.rows.length
  const step = size < mostRows ? Math.max(4, size >> 1) : 0
  const spare = (row: Element): boolean => size >= mostRows || !inUse(row)
  let { start, end } = drawn

  if (top > screen.top - drawnMargin) start = map.widen(drawn, step, 0, itemCount).start
  else if (top < screen.top - keptMargin) {
    const far = [...rows.children].slice(0, childAt(rows, screen.top - keptMargin))
    const used = far.findIndex((row) => !spare(row))
    start = drawn.rows[used < 0 ? far.length : used] ?? start
  }

  if (bottom < screen.bottom + drawnMargin) end = map.widen(drawn, 0, step, itemCount).end
  else if (bottom > screen.bottom + keptMargin) {
    const far = [...rows.children].slice(childAt(rows, screen.bottom + keptMargin) + 1)
    const dropped = far.length - 1 - far.findLastIndex((row) => !spare(row))
    end = drawn.rows[size - dropped] ?? end
  }
  return { start, end }
}
