import { shallow } from 'zustand/shallow'
import { createStore } from 'zustand/vanilla'
import { hasSelection } from '../../code/index.ts'
import { RowMap, type Span } from '../row-map.ts'
import { childAt, distanceTo, type Place, placeIn, top } from './place.ts'
import { type Drawn, fitSpan, mostRows, rowGuess, spanAround } from './span.ts'

interface ViewportState extends Drawn {
  /** The end stays on screen as it grows. */
  readonly following: boolean
  /** The end is off screen. */
  readonly away: boolean
}

interface Elements {
  readonly scroller: HTMLElement
  readonly content: HTMLElement
  readonly rows: HTMLElement
}

/** A reader who comes down this close to the end is following it. */
const nearEnd = 24
/** More new rows than this at once replace the drawn ones instead of joining them. */
const flood = 24

const inUse = (row: Element): boolean =>
  row.contains(document.activeElement) || (hasSelection() && document.getSelection()?.containsNode(row, true) === true)

/**
 * Decides which rows are drawn, and holds the reader's place while heights change around it. The rows are in normal
 * flow between two spacers, so a row that grows costs one layout and no render of the list.
 */
export class Viewport {
  readonly store = createStore<ViewportState>(() => ({
    start: 0,
    end: 0,
    rows: [],
    map: new RowMap(),
    itemCount: 0,
    following: true,
    away: false,
  }))
  readonly #onMoved: () => void
  #elements: Elements | undefined
  /** Undefined while following. */
  #place: Place | undefined
  /** Something in the placed row to keep on screen, until the reader scrolls. */
  #aim: Range | undefined
  /** The scroll offset as last seen or set, to tell the reader's scrolling from ours. */
  #scrollTop = 0
  #fitting = 0
  #sent = true

  constructor(onMoved: () => void) {
    this.#onMoved = onMoved
  }

  get place(): Place | undefined {
    return this.#place
  }

  /** The reader was sent to this place, and has not scrolled since. */
  get sent(): boolean {
    return this.#place !== undefined && this.#sent
  }

  attach(elements: Elements): () => void {
    this.#elements = elements
    this.#setSent(true)
    const observer = new ResizeObserver(() => this.#onResize())
    observer.observe(elements.scroller)
    observer.observe(elements.content)
    const onScroll = (): void => this.#onScroll()
    elements.scroller.addEventListener('scroll', onScroll, { passive: true })
    return () => {
      observer.disconnect()
      cancelAnimationFrame(this.#fitting)
      elements.scroller.removeEventListener('scroll', onScroll)
      this.#elements = this.#aim = undefined
    }
  }

  setItemCount(itemCount: number): void {
    const { start, end, map, itemCount: earlier } = this.store.getState()
    if (itemCount === earlier) return
    if (this.#place && this.#place.item >= itemCount) this.#place = undefined
    const jumps = earlier === 0 || itemCount <= start || itemCount - end > (hasSelection() ? mostRows : flood)
    const span = this.#place
      ? earlier === 0
        ? spanAround(map, this.#place.item, itemCount)
        : { start, end: Math.min(end, itemCount) }
      : jumps
        ? spanAround(map, itemCount, itemCount)
        : { start, end: itemCount }
    this.#draw({ ...span, itemCount, following: !this.#place })
  }

  /** Rows have been folded or unfolded. Of thousands that appear, only the first few are drawn, or when following the last. */
  setRowMap(map: RowMap): void {
    const { start, end, rows: earlier } = this.store.getState()
    const rows = map.rowsIn({ start, end })
    const most = earlier.length + flood
    if (rows.length <= most) this.#draw({ map })
    else this.#draw(this.#place ? { map, end: rows[most] } : { map, start: rows.at(-most) })
  }

  /** Goes to a place, or with none, to the end. */
  go(place?: Place): void {
    const { start, end, map, itemCount } = this.store.getState()
    this.#place = place
    this.#aim = undefined
    this.#setSent(true)
    const drawn = place ? place.item >= start && place.item < end : end === itemCount
    this.#draw({ ...(!drawn && spanAround(map, place?.item ?? itemCount, itemCount)), following: !place })
    if (drawn) this.afterRender()
    this.#onMoved()
  }

  aimAt(range: Range): void {
    this.#aim = range
    this.afterRender()
  }

  /** Stops following, so that what the reader is about to open does not slide away. */
  hold(): void {
    this.#takePlace()
  }

  /** Lets go of what was aimed at. A reader who can see the end follows it again. */
  release(): void {
    if (!this.#aim) return
    if (this.store.getState().away) this.#takePlace()
    else this.go()
  }

  /** Keeps the end on screen, if the reader is following it. */
  follow(): void {
    const scroller = this.#elements?.scroller
    if (!this.#place && scroller?.clientHeight && !this.#isLeaving(scroller)) this.#keepPlace()
  }

  afterRender(): void {
    this.#keepPlace()
    this.#fit()
  }

  /** Scroll anchoring is on only after the reader has scrolled. Otherwise its adjustments would be taken for theirs. */
  #setSent(sent: boolean): void {
    this.#sent = sent
    this.#elements?.scroller.style.setProperty('overflow-anchor', sent ? 'none' : 'auto')
  }

  #draw(change: Partial<ViewportState>): void {
    const next = { ...this.store.getState(), ...change }
    const rows = next.map.rowsIn(next)
    this.store.setState({ ...next, start: rows[0] ?? next.start, rows: shallow(rows, next.rows) ? next.rows : rows })
  }

  #rowOf(item: number): Element | undefined {
    const { rows, map } = this.store.getState()
    return this.#elements?.rows.children[rows.indexOf(map.rowAt(item))]
  }

  #keepPlace(): void {
    const scroller = this.#elements?.scroller
    if (!scroller) return
    const row = this.#place && this.#rowOf(this.#place.item)
    if (!this.#place && distanceToEnd(scroller) > 0) scroller.scrollTop = scroller.scrollHeight
    else if (this.#place && row) {
      const screen = scroller.getBoundingClientRect()
      const aim = this.#aim?.getClientRects()[0]
      const distance = aim ? aim.top - screen.top - screen.height / 3 : distanceTo(this.#place, row, screen.top)
      // The browser's own anchoring has usually done it already, without interrupting a smooth scroll.
      if (Math.abs(distance) >= 1) scroller.scrollTop += distance
    }
    this.#notePosition(scroller)
  }

  #notePosition(scroller: Element): void {
    this.#scrollTop = scroller.scrollTop
    const away = this.#place !== undefined && distanceToEnd(scroller) > nearEnd
    if (away !== this.store.getState().away) this.store.setState({ away })
  }

  #neededSpan(): Span | undefined {
    if (!this.#elements?.scroller.clientHeight) return undefined
    const { scroller, rows } = this.#elements
    const state = this.store.getState()
    if (rows.childElementCount !== state.rows.length) return undefined
    const placed = this.#place && this.#rowOf(this.#place.item)
    const span = fitSpan(state, rows, scroller.getBoundingClientRect(), (row) => row === placed || inUse(row))
    return span.start === state.start && span.end === state.end ? undefined : span
  }

  #fit(): void {
    const span = this.#neededSpan()
    if (span) this.#draw(span)
  }

  /** The reader has just scrolled up from the end, and the event is still to come. */
  #isLeaving(scroller: Element): boolean {
    return !this.#place && scroller.scrollTop < this.#scrollTop - 1 && distanceToEnd(scroller) > nearEnd
  }

  #onResize(): void {
    const scroller = this.#elements?.scroller
    if (!scroller?.clientHeight) return
    if (this.#isLeaving(scroller)) return
    this.#keepPlace()
    const ended = this.#place && !this.#aim && distanceToEnd(scroller) < 1 && !scroller.querySelector('[data-loading]')
    if (!ended && !this.#neededSpan()) return
    // Rendering from here would change sizes that the observer has already reported for this frame.
    cancelAnimationFrame(this.#fitting)
    this.#fitting = requestAnimationFrame(() => (ended && distanceToEnd(scroller) < 1 ? this.go() : this.#fit()))
  }

  #onScroll(): void {
    const scroller = this.#elements?.scroller
    if (!scroller?.clientHeight) return
    const moved = scroller.scrollTop - this.#scrollTop
    if (Math.abs(moved) < 1) return
    this.#scrollTop = scroller.scrollTop
    if (distanceToEnd(scroller) <= (moved > 0 ? nearEnd : 1)) this.go()
    else if (scroller.scrollTop === 0) this.go(top)
    else if (this.#place || moved < 0) this.#takePlace()
  }

  #takePlace(): void {
    if (!this.#elements) return
    const { scroller, rows } = this.#elements
    const { start, end, itemCount, rows: items } = this.store.getState()
    const [screen, drawn] = [scroller.getBoundingClientRect(), rows.getBoundingClientRect()]
    const above = drawn.top - screen.bottom > screen.height
    if (above || screen.top - drawn.bottom > screen.height) {
      const guess = rowGuess(itemCount)
      const item = above ? start - (drawn.top - screen.top) / guess : end + (screen.top - drawn.bottom) / guess
      this.go({ item: Math.max(0, Math.min(itemCount - 1, Math.floor(item))), offset: 0 })
      return
    }
    const at = childAt(rows, screen.top)
    const row = rows.children[at]
    if (!row) return
    this.#place = placeIn(row, items[at] ?? start, screen.top)
    this.#aim = undefined
    this.#setSent(false)
    this.#notePosition(scroller)
    if (this.store.getState().following) this.store.setState({ following: false })
    this.#fit()
    this.#onMoved()
  }
}

const distanceToEnd = ({ scrollHeight, scrollTop, clientHeight }: Element): number =>
  scrollHeight - scrollTop - clientHeight
