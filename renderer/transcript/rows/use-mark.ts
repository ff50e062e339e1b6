import { type RefObject, useEffect, useState } from 'react'
import type { Found } from '../../../common/history.ts'
import { useReader } from '../context.ts'
import { rangesOf } from './text-ranges.ts'

const mostMarks = 2000

/** One side of a diff is read without the lines that only the other has. */
const otherSide = (field: string): string | undefined =>
  field.startsWith('new:') ? '[data-kind=removed]' : field.startsWith('old:') ? '[data-kind=added]' : undefined

function currentRange(row: Element, { sought, field, nth }: Found): Range | undefined {
  const holder = row.querySelector(`[data-field="${field}"]`)
  if (holder) return rangesOf(holder, sought, { first: nth, count: 1, skip: otherSide(field) })[0]
  const inExcerpt = row.querySelector('[data-excerpt] mark')?.firstChild
  if (!inExcerpt) return undefined
  const range = new Range()
  range.selectNodeContents(inExcerpt)
  return range
}

/** Adds to a highlight that all transcripts share, and gives the way to undo it. */
function highlight(name: string, ranges: readonly Range[], priority = 0): () => void {
  const shared = CSS.highlights.get(name) ?? Object.assign(new Highlight(), { priority })
  CSS.highlights.set(name, shared)
  for (const range of ranges) shared.add(range)
  return () => ranges.forEach((range) => shared.delete(range))
}

/** Output, diffs and wide tables scroll inside their row. Tells whether the box had to move. */
function scrollInside(row: Element, range: Range): boolean {
  const box = range.startContainer.parentElement?.closest('div[tabindex="0"]')
  if (!box || !row.contains(box)) return false
  const [match, frame] = [range.getBoundingClientRect(), box.getBoundingClientRect()]
  const { scrollTop, scrollLeft } = box
  box.scrollTop += match.top - frame.top - box.clientHeight / 3
  box.scrollLeft += match.left - frame.left - box.clientWidth / 3
  return Math.abs(box.scrollTop - scrollTop) + Math.abs(box.scrollLeft - scrollLeft) > 2
}

/**
 * Marks the matches in a row without touching its elements, and keeps the current one on screen while the row fills in.
 * Returns true when the match is in a field that the row does not show, such as the address behind a link.
 */
export function useMark(element: RefObject<Element | null>, found: Found | undefined): boolean {
  const { viewport } = useReader()
  const [unshown, setUnshown] = useState<Found>()
  useEffect(() => {
    const row = element.current
    if (!row || !found) return undefined
    let undo: (() => void)[] = []
    let frame = 0
    const soon = (work: () => void): void => {
      cancelAnimationFrame(frame)
      frame = requestAnimationFrame(work)
    }

    // Text that comes near is laid out, and takes another height than was guessed, so one scroll may not be enough.
    const show = (current: Range, framesAtRest = 0): void => {
      if (!viewport.sent) return
      const moved = scrollInside(row, current)
      viewport.aimAt(current)
      if (moved || framesAtRest < 3) soon(() => show(current, moved ? 0 : framesAtRest + 1))
    }
    const apply = (): void => {
      for (const step of undo) step()
      setUnshown(row.querySelector(`[data-field="${found.field}"]`) ? undefined : found)
      const current = currentRange(row, found)
      undo = [
        highlight('transcript-match', rangesOf(row, found.sought, { first: 0, count: mostMarks })),
        highlight('transcript-current', current ? [current] : [], 1),
      ]
      if (current) show(current)
    }
    const observer = new MutationObserver(() => soon(apply))
    observer.observe(row, { subtree: true, childList: true, characterData: true })
    apply()
    return () => {
      observer.disconnect()
      cancelAnimationFrame(frame)
      for (const step of undo) step()
    }
  }, [element, found, viewport])
  return found !== undefined && unshown === found
}
