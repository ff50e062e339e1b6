import { createStore } from 'zustand/vanilla'
import { messageOf } from '../../common/errors.ts'
import { type ClippedEntry, foldClipped } from '../../common/transcript/clip.ts'
import type { ItemOf, TranscriptItem, TranscriptPage } from '../../common/transcript/index.ts'
import type { ItemRange, Routine } from '../../common/transcript/routine.ts'
import { headOf } from './routines.ts'
import { RowMap, type Span } from './row-map.ts'

type Page = TranscriptPage & { readonly plan?: TranscriptItem; readonly routines?: readonly Routine[] }

interface PageRequest {
  readonly count: number
  readonly end?: number
  readonly seq?: number
  readonly skip?: readonly ItemRange[]
}

/** One session's journal. */
export interface JournalSource {
  page(request: PageRequest): Promise<Page>
  watch(
    after: () => number,
    onEntries: (entries: readonly ClippedEntry[]) => void,
    onError: (error: unknown) => void,
  ): () => void
}

interface FeedState {
  /** Those near the reader and at the end, by index. */
  readonly items: ReadonlyMap<number, TranscriptItem>
  /** Those of the turns that have been read, by their first item. */
  readonly routines: ReadonlyMap<number, Routine>
  /** Unknown until the first page has come. */
  readonly itemCount?: number
  readonly plan?: TranscriptItem
  /** The end of the latest turn that ended while the feed was open. */
  readonly finished?: ItemOf<'finish'>
  readonly error?: string
}

const firstPage = 18
/** How many rows past those on screen are fetched, and how many are kept. */
const readAhead = 24
const keptAround = 120

/** The part of a transcript that a window needs, kept current. With `seek`, it is the transcript at an earlier moment. */
export class Feed {
  readonly store = createStore<FeedState>(() => ({ items: new Map(), routines: new Map() }))
  readonly #source: JournalSource
  readonly #pace: (publish: () => void) => void
  #items = new Map<number, TranscriptItem>()
  #routines = new Map<number, Routine>()
  #facts: Omit<FeedState, 'items' | 'routines'> = {}
  /** The ends of turns that came as entries, whose routine calls are still to be asked for. */
  #finishes: number[] = []
  #rows = new RowMap()
  #seq = 0
  #wanted: Span = { start: 0, end: 0 }
  #atEnd = true
  #upTo: number | undefined
  #shownUpTo: number | undefined
  /** The entries that arrive while a page is loading. The page may lack them, so they are applied to it afterwards. */
  #meanwhile: ClippedEntry[] | undefined
  #stopWatching: (() => void) | undefined
  #open = false
  /** What is held may be old. It is shown until a new page replaces it. */
  #outdated = true

  /** `pace` decides when streamed changes are shown. */
  constructor(source: JournalSource, pace: (publish: () => void) => void) {
    this.#source = source
    this.#pace = pace
  }

  /** Starts, or tries again after an error. */
  open(): void {
    this.#open = true
    this.#facts = { ...this.#facts, error: undefined }
    this.#watch()
    this.#publish()
    void this.#load()
  }

  /** Asks for the first page ahead of `open`. */
  preload(): void {
    void this.#load(true)
  }

  /** Keeps only the wanted items, to show at once when it is opened again. */
  close(): void {
    const { start, end } = this.#wanted
    this.#items = new Map([...this.#items].filter(([index]) => index >= start && index < end))
    this.#facts = { ...this.#facts, finished: undefined }
    this.#publish()
    this.#outdated = true
    this.#open = false
    this.#stopWatching?.()
    this.#stopWatching = undefined
  }

  seek(seq: number): void {
    this.#upTo = seq
    void this.#load()
  }

  want(span: Span, atEnd: boolean, rows = this.#rows): void {
    this.#rows = rows
    this.#wanted = span
    this.#atEnd = atEnd
    void this.#load()
  }

  get #stale(): boolean {
    return this.#outdated || this.#upTo !== this.#shownUpTo
  }

  #around(margin: number): Span {
    return this.#rows.widen(this.#wanted, margin, margin, this.#facts.itemCount ?? 0)
  }

  #requestFor({ start, end }: Span): PageRequest {
    return { count: end - start, end, seq: this.#upTo, skip: this.#rows.foldedIn({ start, end }) }
  }

  #nextRequest(): PageRequest | undefined {
    const { start, end } = this.#wanted
    if (this.#stale) {
      const request = this.#requestFor({ start: Math.min(start, end - firstPage), end })
      return this.#atEnd ? { ...request, end: undefined } : request
    }
    const finish = this.#finishes.pop()
    if (finish !== undefined) return this.#requestFor({ start: finish, end: finish + 1 })

    const isMissing = (index: number): boolean => !this.#items.has(index)
    if (!this.#rows.rowsIn(this.#around(this.#atEnd ? 0 : readAhead / 2)).some(isMissing)) return undefined
    const rows = this.#rows.rowsIn(this.#around(readAhead))
    const last = rows.findLastIndex(isMissing)
    const first = rows.findLastIndex((index, at) => at < last && !isMissing(index)) + 1
    return this.#requestFor({ start: rows[first] ?? 0, end: (rows[last] ?? 0) + 1 })
  }

  async #load(wanted = this.#open): Promise<void> {
    const request = wanted && !this.#meanwhile && !this.#facts.error && this.#nextRequest()
    if (!request) return
    const [replaces, meanwhile] = [this.#stale, [] as ClippedEntry[]]
    this.#meanwhile = meanwhile
    try {
      const page = await this.#source.page(request)
      if (replaces) this.#replaceWith(page, request.seq)
      else this.#add(page, meanwhile)
      this.#addRoutines(page)
    } catch (error) {
      this.#facts = { ...this.#facts, error: messageOf(error) }
    }
    this.#meanwhile = undefined
    this.#publish()
    void this.#load()
  }

  #replaceWith({ items, itemCount, seq, plan }: Page, upTo: number | undefined): void {
    const earlier = this.#items
    const reused = (item: TranscriptItem, held?: TranscriptItem): TranscriptItem =>
      held?.lastSeq === item.lastSeq ? held : item
    this.#items = new Map(items.map((item) => [item.index, reused(item, earlier.get(item.index))]))
    this.#facts = { itemCount, plan: plan && reused(plan, this.#facts.plan) }
    if (seq < this.#seq) this.#routines = new Map([...this.#routines].filter(([, routine]) => routine.seq <= seq))
    this.#seq = seq
    this.#shownUpTo = upTo
    this.#outdated = !this.#open
    this.#watch()
  }

  #add({ items }: Page, meanwhile: readonly ClippedEntry[]): void {
    if (items.length === 0) throw new Error('A part of this transcript is missing from the history.')
    for (const item of items) if (!this.#items.has(item.index)) this.#items.set(item.index, item)
    for (const entry of meanwhile) this.#fold(entry)
    this.#forgetFarItems()
  }

  #addRoutines({ routines = [] }: Page): void {
    const added = routines.filter((routine) => !this.#routines.has(headOf(routine)))
    if (added.length > 0)
      this.#routines = new Map([...this.#routines, ...added.map((routine) => [headOf(routine), routine] as const)])
  }

  #watch(): void {
    if (!this.#open || this.#stale || this.#upTo !== undefined) return
    this.#stopWatching ??= this.#source.watch(
      () => this.#seq,
      (entries) => this.#receive(entries),
      (error) => {
        this.#stopWatching = undefined
        this.#facts = { ...this.#facts, error: messageOf(error) }
        this.#publish()
      },
    )
  }

  #receive(entries: readonly ClippedEntry[]): void {
    for (const entry of entries) {
      this.#seq = entry.seq
      this.#meanwhile?.push(entry)
      const item = this.#fold(entry)
      if (item?.type === 'finish') {
        this.#facts = { ...this.#facts, finished: item }
        this.#finishes.push(item.index)
      }
      if (entry.part.type === 'update' && entry.part.update.kind === 'plan') {
        const { plan } = this.#facts
        this.#facts = {
          ...this.#facts,
          plan: item ?? foldClipped(plan?.index === entry.item ? plan : undefined, entry),
        }
      }
    }
    this.#forgetFarItems()
    this.#pace(this.#publish)
    if (this.#finishes.length > 0) void this.#load()
  }

  /** Skips an entry that a page has already brought, and one for an item that is not loaded, whose page will have it. */
  #fold(entry: ClippedEntry): TranscriptItem | undefined {
    const held = this.#items.get(entry.item)
    const isNew = entry.item >= (this.#facts.itemCount ?? 0)
    if (held ? entry.seq <= held.lastSeq : !isNew) return held
    if (isNew) this.#facts = { ...this.#facts, itemCount: entry.item + 1 }
    const item = foldClipped(held, entry)
    this.#items.set(entry.item, item)
    return item
  }

  #forgetFarItems(): void {
    if (this.#items.size < 3 * keptAround) return
    const { start, end } = this.#around(keptAround)
    const tail = (this.#facts.itemCount ?? 0) - readAhead
    for (const index of this.#items.keys()) {
      if (index < tail && (index < start || index >= end)) this.#items.delete(index)
    }
  }

  readonly #publish = (): void => {
    if (this.#open) this.store.setState({ ...this.#facts, items: new Map(this.#items), routines: this.#routines }, true)
  }
}
