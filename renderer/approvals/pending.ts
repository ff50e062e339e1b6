import { create } from 'zustand'
import { useShallow } from 'zustand/react/shallow'
import { type PendingRequest, subjectOf } from '../../common/approvals.ts'
import { activeSessionId, getSession, notify, openView, sessionTitle } from '../app/index.ts'
import { subscribe } from '../connection/index.ts'
import { toastError } from '../ui/index.ts'

const useStore = create<readonly PendingRequest[]>(() => [])

const inSession = (all: readonly PendingRequest[], sessionId?: string): readonly PendingRequest[] =>
  sessionId === undefined ? all : all.filter((request) => request.sessionId === sessionId)

/** The waiting requests of one session, or of all, oldest first. */
export const usePending = (sessionId?: string): readonly PendingRequest[] =>
  useStore(useShallow((all) => inSession(all, sessionId)))

export const usePendingCount = (sessionId?: string): number => useStore((all) => inSession(all, sessionId).length)

const useNotes = create<Readonly<Record<string, string | undefined>>>(() => ({}))

/** The note that is being typed for a request. It follows the request between the inbox and its session. */
export const useNote = (requestId: string): [string | undefined, (note: string | undefined) => void] => [
  useNotes((notes) => notes[requestId]),
  (note) => useNotes.setState({ [requestId]: note }),
]

/** Keeps the list of waiting requests, the count on the app's icon, and tells the user of new ones. */
export function followRequests(): void {
  subscribe('policy.pending', () => ({}), {
    onError: toastError,
    onValue(requests) {
      const known = new Set(useStore.getState().map(({ id }) => id))
      useStore.setState(requests, true)
      useNotes.setState((notes) => Object.fromEntries(requests.map(({ id }) => [id, notes[id]])), true)
      // A browser refuses a badge for a page that is not installed, and the count is in the title too.
      navigator.setAppBadge?.(requests.length).catch(() => {})
      for (const request of requests.filter(({ id }) => !known.has(id))) {
        const { sessionId } = request
        const body = `Waiting for approval: ${subjectOf(request).slice(0, 200)}`
        notify({ title: sessionTitle(getSession(sessionId)), body, sessionId })
      }
    },
  })
}

/** Moves the focus to a waiting card, and from one to the next. Nothing else does, so that typing can never answer one. */
export function goToRequest(): void {
  const cards = [...document.querySelectorAll<HTMLElement>('[data-request]')].filter(
    (card) => card.offsetParent !== null,
  )
  const focused = cards.findIndex((card) => card.contains(document.activeElement))
  const own = useStore.getState().find(({ sessionId }) => sessionId === activeSessionId())
  const first = cards.find((card) => card.dataset.request === own?.id) ?? cards[0]
  const card = focused < 0 ? first : cards[(focused + 1) % cards.length]
  if (card) card.focus()
  else openView({ type: 'inbox' })
}
