import { useEffect } from 'react'
import { create } from 'zustand'
import type { HistoryFilter, ListedSession, SearchHit } from '../../../common/history.ts'
import { onSessionRemoved } from '../../app/index.ts'
import { subscribe } from '../../connection/index.ts'

const FIRST_LIMITS = { limit: 60, titles: 5 }
const MORE_TITLES = 50

export interface Results {
  /** The request that these results answer. It lags behind what is typed until the next answer comes. */
  readonly request?: string
  readonly query: string
  readonly sessions: readonly ListedSession[]
  /** More titles match than are listed. */
  readonly moreTitles?: boolean
  readonly hits: readonly SearchHit[]
  /** The page has as many as were asked for, so a longer one may have more. */
  readonly full?: boolean
  readonly complete: boolean
  readonly error?: Error
}

export interface Paging {
  readonly loadMore: () => void
  readonly showMoreTitles: () => void
}

// Both are kept outside the view, so that coming back from a session finds the list as long as it was.
const useShown = create<Results>(() => ({ query: '', sessions: [], hits: [], complete: false }))
const useLimits = create(() => ({ request: '', ...FIRST_LIMITS }))

const removed = new Set<string>()
const exists = ({ session }: SearchHit): boolean => !removed.has(session.id)

onSessionRemoved((sessionId) => {
  removed.add(sessionId)
  useShown.setState(({ sessions, hits }) => ({
    sessions: sessions.filter(({ id }) => id !== sessionId),
    hits: hits.filter(exists),
  }))
})

/** The sessions of a filter, or with a query those whose title has it and the hits. Earlier results stay until new ones come. */
export function useResults(query: string, filter: HistoryFilter): Results & Paging & { readonly busy: boolean } {
  const request = JSON.stringify([query, filter])
  const grown = useLimits()
  const { limit, titles } = grown.request === request ? grown : FIRST_LIMITS
  const results = useShown()

  useEffect(() => {
    const [query, filter]: [string, HistoryFilter] = JSON.parse(request)
    let listed: readonly ListedSession[] | undefined
    let hits: readonly SearchHit[] = []
    let complete = query === ''
    const onError = (error: Error): void =>
      useShown.setState({ request, query, sessions: [], hits: [], complete: true, error }, true)
    // A longer page starts again from the top, and must not replace the shorter one before it has passed it.
    function show(): void {
      const shown = useShown.getState()
      if (!listed || !(complete || hits.length > (shown.request === request ? shown.hits.length : 0))) return
      const sessions = query ? listed.slice(0, titles) : listed
      const full = (query ? hits : listed).length >= limit
      const moreTitles = listed.length > sessions.length
      useShown.setState({ request, query, sessions, moreTitles, hits: hits.filter(exists), full, complete }, true)
    }
    const stopList = subscribe('history.list', () => ({ filter, title: query, limit: query ? titles + 1 : limit }), {
      onValue(sessions) {
        listed = sessions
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
  }, [request, limit, titles])

  const busy = results.request !== request || !results.complete
  return {
    ...results,
    busy,
    loadMore() {
      if (!busy && results.full) useLimits.setState({ request, limit: limit * 2, titles })
    },
    showMoreTitles: () => useLimits.setState({ request, limit, titles: titles + MORE_TITLES }),
  }
}
