import { type ReactElement, type ReactNode, useMemo, useRef } from 'react'
import { VList, type VListHandle } from 'virtua'
import type { ListedSession, SearchHit } from '../../../common/history.ts'
import { startOfDay } from './choices.ts'
import styles from './HistoryView.module.css'
import { HitRow, SessionRow } from './rows.tsx'
import type { Results } from './use-results.ts'

type Line = { readonly heading: string } | { readonly session: ListedSession } | { readonly hit: SearchHit }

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

function linesOf({ query, sessions, hits }: Pick<Results, 'query' | 'sessions' | 'hits'>): Line[] {
  if (query === '') return byDay(sessions.map((session) => [session.updatedAt, { session }]))
  const titles =
    sessions.length > 0 ? [{ heading: 'Matching titles' }, ...sessions.map((session) => ({ session }))] : []
  return [...titles, ...byDay(hits.map((hit) => [hit.at, { hit }]))]
}

function drawLine(line: Line): ReactElement {
  if ('session' in line) return <SessionRow key={line.session.id} session={line.session} />
  if ('hit' in line) return <HitRow key={`${line.hit.session.id} ${line.hit.item}`} hit={line.hit} />
  return (
    <h3 key={line.heading} className={styles.day}>
      {line.heading}
    </h3>
  )
}

export function ResultList({
  query,
  sessions,
  hits,
  loadMore,
}: Results & { readonly loadMore: () => void }): ReactNode {
  const lines = useMemo(() => linesOf({ query, sessions, hits }), [query, sessions, hits])
  const list = useRef<VListHandle>(null)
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
      onScroll={onScroll}
    >
      {drawLine}
    </VList>
  )
}
