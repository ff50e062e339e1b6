/**
 * Where the reader is: a row, then the way down through its blocks to the one at the top of the screen, each with its
 * distance from that edge. It holds at any width, and as far as it can while the deeper blocks are not drawn yet.
 */
export interface Place {
  readonly item: number
  readonly offset: number
  readonly path?: readonly (readonly [child: number, offset: number])[]
}

/** Farther down than the first row can be, so the scroll ends at its very start. */
export const top: Place = { item: 0, offset: 100 }

const blocks = /^(DIV|P|H\d|UL|OL|LI|PRE|CODE|BLOCKQUOTE|TABLE|TBODY|TR)$/
/** The path does not go inside a block that is at most this many pixels high. */
const lowBlock = 40

/** The first of `parent`'s children that reaches below `edge`, or its last. */
export function childAt(parent: Element, edge: number): number {
  const { children } = parent
  const at = [...children].findIndex(
    (child) => child.getBoundingClientRect().bottom > edge && !(child instanceof HTMLButtonElement),
  )
  return at < 0 ? children.length - 1 : at
}

export function placeIn(row: Element, item: number, edge: number): Place {
  const path: [number, number][] = []
  let element = row
  // What scrolls by itself takes the focus, and where its content lies says nothing about the transcript.
  while (element.clientHeight > lowBlock && element.getAttribute('tabindex') !== '0') {
    const at = childAt(element, edge)
    const child = element.children[at]
    if (!child || !blocks.test(child.tagName)) break
    path.push([at, child.getBoundingClientRect().top - edge])
    element = child
  }
  return { item, offset: row.getBoundingClientRect().top - edge, path }
}

/** How far to scroll down to be at `place` again. */
export function distanceTo(place: Place, row: Element, edge: number): number {
  let [element, offset] = [row, place.offset]
  for (const [at, childOffset] of place.path ?? []) {
    const child = element.children[at]
    if (!child) break
    element = child
    offset = childOffset
  }
  const box = element.getBoundingClientRect()
  return box.top - edge - Math.max(offset, -box.height)
}
