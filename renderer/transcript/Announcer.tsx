import { type ReactNode, useEffect, useRef } from 'react'
import { useStore } from 'zustand'
import { useReader } from './context.ts'

/** A longer answer is better read at the reader's own pace, in the transcript. */
const spokenLength = 1500

type Notifier = HTMLDivElement & { ariaNotify?: (message: string) => void }

/** Tells a screen reader when a turn has ended, and reads it the answer. The words that stream are not announced. */
export function Announcer(): ReactNode {
  const { feed } = useReader()
  const finished = useStore(feed.store, (state) => state.finished)
  const region = useRef<Notifier>(null)

  useEffect(() => {
    if (!finished) return
    const { items } = feed.store.getState()
    const answer = [1, 2].map((back) => items.get(finished.index - back)).find((item) => item?.type === 'text')
    const message = finished.failure?.message ?? answer?.text.slice(0, spokenLength).replaceAll(/[*`#|]+/g, '')
    if (message) region.current?.ariaNotify?.(message)
  }, [feed, finished])

  return (
    <div ref={region} aria-live="polite" className="visually-hidden">
      {finished && (
        <span key={finished.seq}>
          {finished.reason === 'end_turn' ? 'The answer is complete.' : 'The turn ended early.'}
        </span>
      )}
    </div>
  )
}
