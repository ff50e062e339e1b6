import type { Snippet } from '../../../common/history.ts'
import type { Span } from '../../../common/search-text.ts'

const BEFORE = 48
const LENGTH = 180
/** How far past its match a snippet is sure to go, give or take a word. */
export const SNIPPET_REACH = 100

const flattened = (text: string): string => text.replace(/[\s\p{Cc}]+/gu, ' ').toWellFormed()

/** The text around `around`, on one line, with those of `spans` that fall inside it marked. */
export function snippetOf(text: string, around: Span, spans: readonly Span[] = [around]): Snippet {
  let from = Math.max(0, around[0] - BEFORE)
  if (from > 0) from += text.slice(from, around[0]).search(/\s/) + 1
  const to = Math.min(text.length, Math.max(from + LENGTH, around[1]))
  const oneLine = (start: number, end: number): string => flattened(text.slice(start, end))

  let line = from > 0 ? '…' : ''
  const marks: Span[] = []
  for (const [start, end] of spans.toSorted((a, b) => a[0] - b[0] || b[1] - a[1])) {
    if (start < from || end > to) continue
    line += oneLine(from, start)
    const marked = oneLine(start, end)
    marks.push([line.length, line.length + marked.length])
    line += marked
    from = end
  }
  return { text: line + oneLine(from, to).trimEnd() + (to < text.length ? '…' : ''), marks }
}

/** From 0 to 1, how well the text around `span` agrees with what a snippet has around its first mark. */
export function agreement({ text: line, marks }: Snippet, text: string, [start]: Span): number {
  const at = marks[0]?.[0] ?? 0
  const [before, after] = [line.slice(0, at).replace(/^…/, ''), line.slice(at).replace(/…$/, '')]
  const lead = flattened(text.slice(Math.max(0, start - BEFORE), start))
  const rest = flattened(text.slice(start, start + 2 * LENGTH))
  return (Number(lead.endsWith(before)) + 2 * Number(rest.startsWith(after))) / 3
}
