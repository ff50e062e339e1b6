import { ArrowDown } from 'lucide-react'
import {
  type ComponentType,
  type KeyboardEvent,
  memo,
  type ReactNode,
  useEffect,
  useLayoutEffect,
  useMemo,
  useRef,
} from 'react'
import { useStore } from 'zustand'
import { clearTarget, useTarget } from '../app/index.ts'
import { Banner, Button, cx } from '../ui/index.ts'
import { Announcer } from './Announcer.tsx'
import { ReaderContext, TurnActionsContext, type TurnActionsProps, useReader } from './context.ts'
import { indexes } from './feed.ts'
import { Reader } from './reader.ts'
import { revealItem } from './requests.ts'
import { Row } from './rows/Row.tsx'
import { top } from './scroll/place.ts'
import { rowGuess } from './scroll/span.ts'
import styles from './Transcript.module.css'

interface LogProps {
  /** Shown for a session with nothing in it. */
  readonly empty?: ReactNode
  /** Shown under the last row. */
  readonly working?: ReactNode
}

function Log({ empty, working }: LogProps): ReactNode {
  const { viewport, feed } = useReader()
  const { start, end, itemCount, following } = useStore(viewport.store)
  const stored = useStore(feed.store, (state) => state.itemCount)
  const scroller = useRef<HTMLDivElement>(null)
  const content = useRef<HTMLDivElement>(null)
  const rows = useRef<HTMLDivElement>(null)

  useLayoutEffect(() => {
    if (!scroller.current || !content.current || !rows.current) return undefined
    return viewport.attach({ scroller: scroller.current, content: content.current, rows: rows.current })
  }, [viewport])
  useLayoutEffect(() => {
    if (end > start) viewport.afterRender()
  }, [viewport, start, end])

  // The browser would glide there, past thousands of rows.
  function jumpByKey(event: KeyboardEvent): void {
    const key = event.metaKey ? { ArrowUp: 'Home', ArrowDown: 'End' }[event.key] : event.key
    const elsewhere = event.target !== event.currentTarget && !(event.target instanceof HTMLButtonElement)
    if ((key !== 'Home' && key !== 'End') || event.shiftKey || elsewhere) return
    event.preventDefault()
    scroller.current?.focus()
    viewport.go(key === 'Home' ? top : undefined)
  }

  function jumpToLatest(): void {
    scroller.current?.focus()
    viewport.go()
  }

  const guess = rowGuess(itemCount)
  return (
    <>
      <div
        ref={scroller}
        role="log"
        aria-label="Transcript"
        aria-live="off"
        tabIndex={0}
        className={cx(styles.scroller, following && styles.following)}
        onKeyDown={jumpByKey}
      >
        <div ref={content} className={styles.content}>
          <div className={styles.spacer} style={{ height: start * guess }} />
          <div ref={rows}>
            {indexes({ start, end }).map((index) => (
              <Row key={index} index={index} />
            ))}
          </div>
          <div className={styles.spacer} style={{ height: (itemCount - end) * guess }} />
          {stored === 0 && <div className={styles.empty}>{empty}</div>}
          {working}
        </div>
      </div>
      {!following && (
        <Button size="small" icon={ArrowDown} className={styles.jump} onClick={jumpToLatest}>
          Jump to latest
        </Button>
      )}
    </>
  )
}

function LoadFailure(): ReactNode {
  const { feed } = useReader()
  const error = useStore(feed.store, (state) => state.error)
  if (!error) return null
  const retry = (
    <Button size="small" onClick={() => feed.open()}>
      Try again
    </Button>
  )
  return (
    <Banner tone="danger" title="The transcript could not be read" actions={retry} className={styles.failure}>
      {error}
    </Banner>
  )
}

interface TranscriptProps extends LogProps {
  readonly sessionId: string
  /** Shows the session as it was at this sequence number, instead of following it. */
  readonly upTo?: number
  /** Drawn on each prompt, list of changes and end of a turn. */
  readonly TurnActions?: ComponentType<TurnActionsProps>
}

export const Transcript = memo(({ sessionId, upTo, TurnActions, ...log }: TranscriptProps) => {
  const replays = upTo !== undefined
  const reader = useMemo(() => new Reader(sessionId, replays), [sessionId, replays])
  useLayoutEffect(() => {
    if (upTo !== undefined) reader.seek(upTo)
  }, [reader, upTo])
  useLayoutEffect(() => reader.open(), [reader])

  const target = useTarget(sessionId)
  useEffect(() => {
    if (!target || replays) return
    revealItem(sessionId, target)
    clearTarget(sessionId)
  }, [sessionId, target, replays])

  return (
    <div key={`${sessionId} ${replays}`} className={styles.transcript}>
      <ReaderContext value={reader}>
        <LoadFailure />
        <TurnActionsContext value={TurnActions}>
          <Log {...log} />
        </TurnActionsContext>
        <Announcer />
      </ReaderContext>
    </div>
  )
})
