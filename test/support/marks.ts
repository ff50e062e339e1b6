import type { Page } from '@playwright/test'

/** The current match with the characters that follow it, or nothing while it is unmarked, covered or off screen. */
export const currentMatch = (page: Page, following = 0): Promise<string> =>
  page.evaluate((count) => {
    const [range] = (CSS.highlights.get('transcript-current') ?? []) as Iterable<Range>
    const box = range?.getClientRects()[0]
    const holder = range?.startContainer.parentElement
    if (!box || !holder?.contains(document.elementFromPoint(box.x + 2, box.y + box.height / 2))) return ''
    const rest = range.cloneRange()
    rest.setEndAfter(holder.closest('[data-item]')!)
    return rest.toString().slice(0, range.toString().length + count)
  }, following)

export const markedWords = (page: Page): Promise<string[]> =>
  page.evaluate(() => Array.from((CSS.highlights.get('transcript-match') ?? []) as Iterable<Range>, String))
