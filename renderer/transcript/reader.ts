import { createStore } from 'zustand/vanilla'
import { readStored, useNavigation, writeStored } from '../app/index.ts'
import { useConnectionStatus } from '../connection/index.ts'
import { type FileReference, hasSelection } from '../code/index.ts'
import type { Routine } from '../../common/transcript/routine.ts'
import { openPath } from './open-path.ts'
import { headOf, holds, lineKey, rowMapOf } from './routines.ts'
import { Feed } from './feed.ts'
import { findPrompt, journalSource } from './journal-source.ts'
import { pace } from './pace.ts'
import { type Request, type Revealed, setRequest, sharePlace, sharePlan, useRequests } from './requests.ts'
import type { Place } from './scroll/place.ts'
import { Viewport } from './scroll/viewport.ts'

interface Stored {
  readonly place?: Place
  readonly opened: readonly number[]
}

interface Marks {
  /** The items that are unfolded, the latest last. */
  readonly opened: readonly number[]
  readonly revealed?: Revealed
}

const storedKey = 'transcript'
const mostOpened = 100

/** One person reading one session: what is loaded, where they are, and what they have unfolded. */
export class Reader {
  readonly sessionId: string
  readonly feed: Feed
  readonly viewport = new Viewport(() => this.#save())
  readonly marks = createStore<Marks>(() => ({ opened: [] }))
  /** A replay neither reads nor changes the stored place. */
  readonly #replays: boolean
  #restored: boolean
  #stored: Promise<Stored | undefined> | undefined
  #upTo = 0
  /** What the viewport's rows were last worked out from. */
  #folded: { routines?: ReadonlyMap<number, Routine>; opened?: readonly number[] } = {}

  constructor(sessionId: string, replays: boolean) {
    this.sessionId = sessionId
    this.feed = new Feed(journalSource(sessionId), (publish) => pace(publish, () => this.viewport.follow()))
    this.#replays = this.#restored = replays
  }

  /** Lets main read the session while the window is still building its pane. */
  preload(): void {
    this.feed.preload()
    void this.#readStored()
  }

  open(): () => void {
    const { feed, viewport, sessionId } = this
    let open = true
    const want = (): void => {
      const { start, end, following, map } = viewport.store.getState()
      feed.want({ start, end }, following, map)
    }
    const stops = [
      feed.store.subscribe(() => this.#sync()),
      viewport.store.subscribe(want),
      this.marks.subscribe(() => this.#foldRows()),
      useRequests.subscribe(() => this.#sync()),
      useConnectionStatus.subscribe((status) => status === 'open' && feed.open()),
    ]
    want()
    feed.open()
    if (!this.#restored) void this.#readStored().then((stored) => open && this.#restore(stored))
    return () => {
      open = false
      for (const stop of stops) stop()
      feed.close()
      this.marks.setState({ revealed: undefined })
      sharePlan(sessionId, undefined)
    }
  }

  seek(seq: number): void {
    if (seq < this.#upTo) this.viewport.go()
    this.#upTo = seq
    this.feed.seek(seq)
  }

  setOpened(item: number, opened: boolean): void {
    const others = this.marks.getState().opened.filter((other) => other !== item)
    this.marks.setState({ opened: opened ? [...others.slice(-mostOpened), item] : others })
    this.#save()
  }

  /** Shows or folds the routine calls of a turn. */
  unfold(routine: Routine, open: boolean): void {
    this.viewport.hold()
    if (!open) this.marks.setState(({ opened }) => ({ opened: opened.filter((item) => !holds(routine, item)) }))
    this.setOpened(lineKey(headOf(routine)), open)
  }

  readonly openFile = (file: FileReference, inEditor = false): void => openPath(this.sessionId, file, inEditor)

  /** Goes to the prompt before or after item `from`, or past the last one, to the end. */
  async stepTurn(from: number, step: -1 | 1): Promise<void> {
    const item = await findPrompt(journalSource(this.sessionId), from, step, this.#replays ? this.#upTo : undefined)
    if (item !== undefined && item < this.viewport.store.getState().itemCount) this.#obey({ item, focus: true })
    else if (step > 0) this.#obey('latest')
  }

  #readStored(): Promise<Stored | undefined> {
    return (this.#stored ??= readStored<Stored>(storedKey, this.sessionId))
  }

  #restore(stored: Stored | undefined): void {
    if (stored) this.marks.setState({ opened: stored.opened })
    if (stored?.place) this.viewport.go(stored.place)
    this.#restored = true
    this.#sync()
  }

  /** Calls do not fold away under a reader who has one of them open, or is reading among them as their turn ends. */
  #foldRows(): void {
    const { routines, finished } = this.feed.store.getState()
    const { opened } = this.marks.getState()
    const before = this.#folded
    if (routines === before.routines && opened === before.opened) return
    this.#folded = { routines, opened }
    const reading = this.viewport.place || hasSelection() ? this.viewport.store.getState().rows : []
    const inUse = [...routines].filter(([head, routine]) => {
      const justEnded = routine.seq === finished?.seq && !before.routines?.has(head)
      return (
        !opened.includes(lineKey(head)) &&
        [...opened, ...(justEnded ? reading : [])].some((item) => holds(routine, item))
      )
    })
    if (inUse.length > 0) this.marks.setState({ opened: [...opened, ...inUse.map(([head]) => lineKey(head))] })
    else this.viewport.setRowMap(rowMapOf(routines.values(), opened))
  }

  #sync(): void {
    const { itemCount, plan } = this.feed.store.getState()
    if (!this.#restored || itemCount === undefined) return
    sharePlan(this.sessionId, plan)
    this.#foldRows()
    this.viewport.setItemCount(itemCount)
    const request = useRequests.getState().get(this.sessionId)
    // A search of the journal can find an item just before the feed brings it.
    if (!request || (typeof request === 'object' && request.item >= itemCount)) return
    setRequest(this.sessionId, undefined)
    this.#obey(request)
  }

  #obey(request: Request): void {
    const revealed = typeof request === 'object' ? { ...request } : undefined
    if (revealed && !revealed.focus) this.setOpened(revealed.item, true)
    if (revealed?.context !== undefined) this.setOpened(revealed.context, true)
    this.marks.setState({ revealed })
    if (revealed) this.viewport.go({ item: revealed.item, offset: revealed.context === undefined ? 12 : 160 })
    else if (request === 'latest') this.viewport.go()
    else this.viewport.release()
  }

  #save(): void {
    if (this.#replays || !this.#restored) return
    sharePlace(this.sessionId, this.viewport.place?.item)
    const stored: Stored = { place: this.viewport.place, opened: this.marks.getState().opened }
    writeStored(storedKey, () => (stored.place || stored.opened.length > 0 ? stored : undefined), this.sessionId)
  }
}

/** A hidden tab keeps its reader and the rows that it showed, so that it comes back in one frame. */
const ofTabs = new Map<string, Reader>()
useNavigation.subscribe(({ tabIds, activeId }) => {
  if (activeId && tabIds.includes(activeId) && !ofTabs.has(activeId)) readerOf(activeId, false).preload()
  for (const sessionId of ofTabs.keys()) if (!tabIds.includes(sessionId)) ofTabs.delete(sessionId)
})

export function readerOf(sessionId: string, replays: boolean): Reader {
  if (replays) return new Reader(sessionId, true)
  const reader = ofTabs.get(sessionId) ?? new Reader(sessionId, false)
  ofTabs.set(sessionId, reader)
  return reader
}
