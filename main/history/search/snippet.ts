import type { Snippet } from '../../../common/history.ts'
import type { Span } from '../../../common/search-text.ts'

const BEFORE = 48
const LENGTH = 180

/** The text around `around`, on one line, with those of `spans` that fall inside it marked. */
export function snippetOf(text: string, around: Span, spans: readonly Span[] = [around]): Snippet {
  let from = Math.max(0, around[0] - BEFORE)
  if (from > 0) from += text.slice(from, around[0]).search(/\s/) + 1
  const to = Math.min(text.length, Math.max(from + LENGTH, around[1]))
  const oneLine = (start: number, end: number): string =>
    text
      .slice(start, end)
      .replace(/[\s\p{Cc}]+/gu, ' ')
      .toWellFormed()

  let line = from > 0 ? '…' : ''
  const marks: Span[] = []
  for (const [start, end] of spans.toSorted((a, b) => a[0] - b[0])) {
    if (start < from || end > to) continue
    line += oneLine(from, start)
    const marked = oneLine(start, end)
    marks.push([line.length, line.length + marked.length])
    line += marked
    from = end
  }
  return { text: line + oneLine(from, to).trimEnd() + (to < text.length ? '…' : ''), marks }
}
