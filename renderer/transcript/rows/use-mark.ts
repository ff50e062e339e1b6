import { type RefObject, useEffect } from 'react'
import { matchesIn } from '../../../common/search-text.ts'
import { useReader } from '../context.ts'
import type { Revealed } from '../requests.ts'

const mostMarks = 2000

/** The ranges of `mark` in the row's text, across elements. Failing that, those of its words. */
function findRanges(row: Element, mark: string): Range[] {
  const nodes: Text[] = []
  const walker = document.createTreeWalker(row, NodeFilter.SHOW_TEXT)
  for (let node = walker.nextNode(); node instanceof Text; node = walker.nextNode()) {
    if (!node.parentElement?.classList.contains('visually-hidden')) nodes.push(node)
  }
  const text = nodes.map(({ data }) => data).join('')
  const whole = matchesIn(text, mark)
  const words = mark.match(/[\p{L}\p{N}]{2,}/gu) ?? []
  const spans = whole.length > 0 ? whole : words.flatMap((word) => matchesIn(text, word)).sort(([a], [b]) => a - b)

  let [first, passed] = [0, 0]
  return spans.slice(0, mostMarks).map(([start, end]) => {
    while (passed + (nodes[first]?.length ?? Infinity) <= start) passed += nodes[first++]?.length ?? 0
    let [last, before] = [first, passed]
    while (before + (nodes[last]?.length ?? Infinity) < end) before += nodes[last++]?.length ?? 0
    const range = new Range()
    range.setStart(nodes[first] ?? row, start - passed)
    range.setEnd(nodes[last] ?? row, nodes[last] ? end - before : row.childNodes.length)
    return range
  })
}

/** Adds to a highlight that all transcripts share, and gives the way to undo it. */
function highlight(name: string, ranges: readonly Range[]): () => void {
  const shared = CSS.highlights.get(name) ?? new Highlight()
  CSS.highlights.set(name, shared)
  for (const range of ranges) shared.add(range)
  return () => ranges.forEach((range) => shared.delete(range))
}

/** Output and diffs scroll inside their row. */
function scrollInside(row: Element, range: Range): void {
  const box = range.startContainer.parentElement?.closest('[tabindex="0"]')
  if (!box || !row.contains(box)) return
  box.scrollTop += range.getBoundingClientRect().top - box.getBoundingClientRect().top - box.clientHeight / 3
}

/** Marks the revealed text in a row without touching its elements, and keeps it on screen while the row fills in. */
export function useMark(element: RefObject<Element | null>, revealed: Revealed | undefined): void {
  const { viewport } = useReader()
  useEffect(() => {
    const row = element.current
    if (!row || !revealed?.mark) return undefined
    const { mark, occurrence = 0 } = revealed
    let undo: (() => void)[] = []
    let frame = 0

    const apply = (): void => {
      for (const step of undo) step()
      const ranges = findRanges(row, mark)
      const current = ranges[occurrence] ?? ranges.at(-1)
      undo = [
        highlight(
          'transcript-match',
          ranges.filter((range) => range !== current),
        ),
        highlight('transcript-current', current ? [current] : []),
      ]
      if (!current || !viewport.sent) return
      scrollInside(row, current)
      viewport.aimAt(current)
    }
    const observer = new MutationObserver(() => {
      cancelAnimationFrame(frame)
      frame = requestAnimationFrame(apply)
    })
    observer.observe(row, { subtree: true, childList: true, characterData: true })
    apply()
    return () => {
      observer.disconnect()
      cancelAnimationFrame(frame)
      for (const step of undo) step()
    }
  }, [element, revealed, viewport])
}
