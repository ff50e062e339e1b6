import { type ReactElement, type ReactNode, useLayoutEffect, useMemo, useRef, useState } from 'react'
import { type CacheSnapshot, VList, type VListHandle } from 'virtua'
import type { ListedSession, SearchHit } from '../../../common/history.ts'
import { Button } from '../../ui/index.ts'
import { startOfDay } from './choices.ts'
import styles from './HistoryView.module.css'
import { HitRow, SessionRow } from './rows.tsx'
import type { Paging, Results } from './use-results.ts'

type Line =
  | { readonly heading: string }
  | { readonly session: ListedSession }
  | { readonly hit: SearchHit }
  | 'more titles'

const LOAD_AHEAD_PX = 1200
const thisYear = new Intl.DateTimeFormat(undefined, { weekday: 'long', month: 'long', day: 'numeric' })
const otherYear = new Intl.DateTimeFormat(undefined, { dateStyle: 'full' })

function dayName(day: number): string {
  const now = new Date()
  if (day === startOfDay(now.getTime())) return 'Today'
  if (day === startOfDay(now.getTime(), -1)) return 'Yesterday'
  return (new Date(day).getFullYear() === now.getFullYear() ? thisYear : otherYear).format(day)
}

function byDay(dated: readonly (readonly [at: number, line: Line])[]): Line[] {
  const days = Map.groupBy(dated, ([at]) => startOfDay(at))
  return [...days].flatMap(([day, lines]) => [{ heading: dayName(day) }, ...lines.map(([, line]) => line)])
}

function linesOf({
  query,
  sessions,
  moreTitles,
  hits,
}: Pick<Results, 'query' | 'sessions' | 'moreTitles' | 'hits'>): Line[] {
  if (query === '') return byDay(sessions.map((session) => [session.updatedAt, { session }]))
  const titles =
    sessions.length > 0 ? [{ heading: 'Matching titles' }, ...sessions.map((session) => ({ session }))] : []
  return [...titles, ...(moreTitles ? (['more titles'] as const) : []), ...byDay(hits.map((hit) => [hit.at, { hit }]))]
}

function drawLine(line: Line, query: string, showMoreTitles: () => void): ReactElement {
  if (line === 'more titles') {
    return (
      <div key={line} className={styles.moreTitles}>
        <Button data-stop size="small" variant="ghost" onClick={showMoreTitles}>
          Show more titles
        </Button>
      </div>
    )
  }
  if ('session' in line) return <SessionRow key={line.session.id} session={line.session} />
  if ('hit' in line) return <HitRow key={`${line.hit.session.id} ${line.hit.item}`} hit={line.hit} query={query} />
  return (
    <h3 key={line.heading} className={styles.day}>
      {line.heading}
    </h3>
  )
}

/** Where the list was when the user left it. */
let place: { readonly request?: string; readonly offset: number; readonly cache: CacheSnapshot } | undefined

export function ResultList(props: Results & Paging): ReactNode {
  const { request, query, sessions, moreTitles, hits, loadMore, showMoreTitles } = props
  const lines = useMemo(() => linesOf({ query, sessions, moreTitles, hits }), [query, sessions, moreTitles, hits])
  const list = useRef<VListHandle>(null)
  const [left] = useState(() => (place?.request === request ? place : undefined))
  useLayoutEffect(() => {
    const handle = list.current
    if (!handle) return undefined
    if (left) handle.scrollTo(left.offset)
    return () => {
      place = { request, offset: handle.scrollOffset, cache: handle.cache }
    }
  }, [request, left])
  const onScroll = (offset: number): void => {
    if (list.current && offset + list.current.viewportSize + LOAD_AHEAD_PX > list.current.scrollSize) loadMore()
  }
  return (
    <VList
      ref={list}
      role="group"
      aria-label={query ? 'Search results' : 'Past sessions'}
      className={styles.list}
      data={lines}
      cache={left?.cache}
      onScroll={onScroll}
    >
      {(line) => drawLine(line, query, showMoreTitles)}
    </VList>
  )
}
