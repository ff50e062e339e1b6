import { useEffect, useState } from 'react'
import type { HistoryFilter, ListedSession, SearchHit } from '../../../common/history.ts'
import { subscribe } from '../../connection/index.ts'

const FIRST_PAGE = 60
const TITLE_MATCHES = 5

export interface Results {
  /** What was asked, which trails what is typed until an answer has come. */
  readonly request?: string
  readonly query: string
  readonly sessions: readonly ListedSession[]
  readonly hits: readonly SearchHit[]
  readonly complete: boolean
  readonly error?: Error
}

/** The sessions of a filter, or with a query those whose title has it and the hits. Earlier results stay until new ones come. */
export function useResults(
  query: string,
  filter: HistoryFilter,
): Results & { readonly busy: boolean; readonly loadMore: () => void } {
  const request = JSON.stringify([query, filter])
  const [grown, setGrown] = useState({ request, limit: FIRST_PAGE })
  const limit = grown.request === request ? grown.limit : FIRST_PAGE
  const [results, setResults] = useState<Results>({ query: '', sessions: [], hits: [], complete: false })

  useEffect(() => {
    const [query, filter]: [string, HistoryFilter] = JSON.parse(request)
    let sessions: readonly ListedSession[] | undefined
    let hits: readonly SearchHit[] = []
    let complete = query === ''
    const onError = (error: Error): void =>
      setResults({ request, query, sessions: [], hits: [], complete: true, error })
    // A longer page starts again from the top, and must not replace the shorter one before it has passed it.
    const show = (): void =>
      setResults((shown) =>
        sessions && (complete || hits.length > (shown.request === request ? shown.hits.length : 0))
          ? { request, query, sessions, hits, complete }
          : shown,
      )
    const stopList = subscribe('history.list', () => ({ filter, title: query, limit: query ? TITLE_MATCHES : limit }), {
      onValue(listed) {
        sessions = listed
        show()
      },
      onError,
    })
    if (query === '') return stopList
    const stopSearch = subscribe('history.search', () => ({ query, filter, limit }), {
      once: true,
      onValue(more) {
        hits = [...hits, ...more]
        show()
      },
      onEnd() {
        complete = true
        show()
      },
      onError,
    })
    return () => {
      stopList()
      stopSearch()
    }
  }, [request, limit])

  const busy = results.request !== request || !results.complete
  const loadMore = (): void => {
    if (!busy && (query ? results.hits : results.sessions).length >= limit) setGrown({ request, limit: limit * 2 })
  }
  return { ...results, busy, loadMore }
}
