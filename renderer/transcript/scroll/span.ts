import type { Span } from '../feed.ts'
import { childAt } from './place.ts'

/** Rows are drawn until they reach this far past the screen, and dropped once they are much farther. */
const drawnMargin = 300
const keptMargin = 1800
export const mostRows = 500

/** The height that stands for a row that is not drawn. Browsers cannot scroll more than some millions of pixels. */
export const rowGuess = (itemCount: number): number => Math.min(64, 8e6 / itemCount)

export const spanAround = (item: number, itemCount: number): Span => ({
  start: Math.max(0, Math.min(item, itemCount) - 6),
  end: Math.min(itemCount, item + 6),
})

/** The span that covers the screen, given where its present rows lie. `inUse` rows are not dropped. */
export function fitSpan(
  span: Span,
  itemCount: number,
  rows: Element,
  screen: DOMRect,
  inUse: (row: Element) => boolean,
): Span {
  const { top, bottom } = rows.getBoundingClientRect()
  const size = span.end - span.start
  const step = size < mostRows ? Math.max(4, size >> 1) : 0
  const spare = (row: Element): boolean => size >= mostRows || !inUse(row)
  let { start, end } = span

  if (top > screen.top - drawnMargin) start = Math.max(0, start - step)
  else if (top < screen.top - keptMargin) {
    const far = [...rows.children].slice(0, childAt(rows, screen.top - keptMargin))
    const used = far.findIndex((row) => !spare(row))
    start += used < 0 ? far.length : used
  }

  if (bottom < screen.bottom + drawnMargin) end = Math.min(itemCount, end + step)
  else if (bottom > screen.bottom + keptMargin) {
    const far = [...rows.children].slice(childAt(rows, screen.bottom + keptMargin) + 1)
    end -= far.length - 1 - far.findLastIndex((row) => !spare(row))
  }
  return { start, end }
}
