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
import { setPane, usePane } from '../app/index.ts'
import { OpenFileContext } from '../code/index.ts'
import { attempt, Banner, Button, cx, matchesShortcut } from '../ui/index.ts'
import { Activity } from './Activity.tsx'
import { Announcer } from './Announcer.tsx'
import { ReaderContext, TurnActionsContext, type TurnActionsProps, useReader } from './context.ts'
import { readerOf } from './reader.ts'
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

/** Someone who walks the headings with a screen reader meets this where the drawn rows end. */
function MoreTurns({ from, step }: { readonly from: number; readonly step: -1 | 1 }): ReactNode {
  const reader = useReader()
  return (
    <h2 className={cx('visually-hidden', styles.spacer)}>
      <button type="button" tabIndex={-1} onClick={() => attempt(() => reader.stepTurn(from, step))}>
        {step < 0 ? 'Earlier turns' : 'Later turns'}
      </button>
    </h2>
  )
}

function Log({ empty, working }: LogProps): ReactNode {
  const reader = useReader()
  const { viewport, feed } = reader
  const { start, end, rows: drawn, itemCount, away } = useStore(viewport.store)
  const stored = useStore(feed.store, (state) => state.itemCount)
  const loading = useStore(feed.store, ({ items }) => drawn.filter((index) => !items.has(index)).length)
  const scroller = useRef<HTMLDivElement>(null)
  const content = useRef<HTMLDivElement>(null)
  const rows = useRef<HTMLDivElement>(null)

  useLayoutEffect(() => {
    if (!scroller.current || !content.current || !rows.current) return undefined
    return viewport.attach({ scroller: scroller.current, content: content.current, rows: rows.current })
  }, [viewport])
  useLayoutEffect(() => {
    if (drawn.length > 0) viewport.afterRender()
  }, [viewport, drawn, end, loading])

  // The browser would glide there, past thousands of rows.
  function jumpByKey(event: KeyboardEvent): void {
    const key = event.metaKey ? { ArrowUp: 'Home', ArrowDown: 'End' }[event.key] : event.key
    const elsewhere =
      event.target instanceof Element && event.target.closest('div[tabindex="0"]') !== event.currentTarget
    if ((key !== 'Home' && key !== 'End') || event.shiftKey || elsewhere) return
    event.preventDefault()
    scroller.current?.focus()
    viewport.go(key === 'Home' ? top : undefined)
  }

  function onKeyDown(event: KeyboardEvent): void {
    const step = matchesShortcut(event, 'Alt+Up') ? -1 : matchesShortcut(event, 'Alt+Down') && 1
    if (!step) return jumpByKey(event)
    event.preventDefault()
    // The row that has the focus may be dropped on the way.
    scroller.current?.focus()
    attempt(() => reader.stepTurn(viewport.place?.item ?? itemCount, step))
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
        className={styles.scroller}
        onKeyDown={onKeyDown}
      >
        <div ref={content} className={styles.content}>
          <div className={styles.spacer} style={{ height: start * guess }} />
          {start > 0 && <MoreTurns from={start} step={-1} />}
          <div ref={rows}>
            {drawn.map((index) => (
              <Row key={index} index={index} />
            ))}
          </div>
          {end < itemCount && <MoreTurns from={end - 1} step={1} />}
          <div className={styles.spacer} style={{ height: (itemCount - end) * guess }} />
          <Activity>{working}</Activity>
        </div>
        {stored === 0 && <div className={styles.empty}>{empty}</div>}
      </div>
      {away && (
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
  const reader = useMemo(() => readerOf(sessionId, replays), [sessionId, replays])
  useLayoutEffect(() => {
    if (upTo !== undefined) reader.seek(upTo)
  }, [reader, upTo])
  useLayoutEffect(() => reader.open(), [reader])

  const target = usePane(sessionId, 'target')
  useEffect(() => {
    if (!target || replays) return
    revealItem(sessionId, target)
    setPane(sessionId, { target: undefined })
  }, [sessionId, target, replays])

  return (
    <div key={`${sessionId} ${replays}`} className={styles.transcript}>
      <ReaderContext value={reader}>
        <LoadFailure />
        <TurnActionsContext value={TurnActions}>
          <OpenFileContext value={reader.openFile}>
            <Log {...log} />
          </OpenFileContext>
        </TurnActionsContext>
        <Announcer />
      </ReaderContext>
    </div>
  )
})
