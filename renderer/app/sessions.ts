import { create } from 'zustand'
import type { SessionListChange, SessionSummary } from '../../common/sessions.ts'
import { call, subscribe } from '../connection/index.ts'
import { toastError } from '../ui/index.ts'

interface Sessions {
  readonly loaded: boolean
  readonly byId: ReadonlyMap<string, SessionSummary>
  /** Newest first. */
  readonly list: readonly SessionSummary[]
}

/** The recent and pinned sessions, and any older one that has been opened. */
export const useSessionStore = create<Sessions>(() => ({ loaded: false, byId: new Map(), list: [] }))

const removalListeners = new Set<(sessionId: string) => void>()

export function onSessionRemoved(listener: (sessionId: string) => void): void {
  removalListeners.add(listener)
}

function apply({ changed, removed }: SessionListChange): void {
  const byId = new Map(useSessionStore.getState().byId)
  for (const session of changed) byId.set(session.id, session)
  for (const id of removed) {
    byId.delete(id)
    for (const listener of removalListeners) listener(id)
  }
  useSessionStore.setState({ byId, list: [...byId.values()].sort((a, b) => b.updatedAt - a.updatedAt) })
}

export function followSessions(): void {
  subscribe('sessions.list', () => ({}), {
    onValue(change) {
      apply(change)
      useSessionStore.setState({ loaded: true })
    },
    onError(error) {
      toastError(error)
      useSessionStore.setState({ loaded: true })
    },
  })
}

export const getSession = (id: string): SessionSummary | undefined => useSessionStore.getState().byId.get(id)

/** Fetches those of the sessions that the list does not hold. */
export async function loadSessions(ids: readonly string[]): Promise<void> {
  const sessionIds = ids.filter((id) => !getSession(id))
  if (sessionIds.length === 0) return
  const found = await call('sessions.get', { sessionIds })
  // What the feed has brought meanwhile is newer.
  apply({ changed: found.filter(({ id }) => !getSession(id)), removed: [] })
}

export const useSession = (id: string | undefined): SessionSummary | undefined =>
  useSessionStore((state) => (id === undefined ? undefined : state.byId.get(id)))

export const useSessions = (): readonly SessionSummary[] => useSessionStore((state) => state.list)

export const sessionTitle = (session: { readonly title: string } | undefined): string => session?.title || 'Untitled'

export const isRunning = (session: SessionSummary | undefined): boolean =>
  session !== undefined && session.activity !== 'idle'
