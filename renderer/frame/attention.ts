import type { SessionSummary } from '../../common/sessions.ts'
import {
  activeSessionId,
  getSession,
  getTask,
  isOnScreen,
  isRunning,
  notify,
  openSession,
  sessionTitle,
  useNavigation,
  useSessionStore,
} from '../app/index.ts'
import { call } from '../connection/index.ts'
import { remoteHost } from '../remote/index.ts'
import { dismissToast, toast } from '../ui/index.ts'

const APP_NAME = remoteHost ? `Weft on ${remoteHost}` : 'Weft'

const marking = new Set<string>()
/** The message of the toast for each session whose turn ended out of sight. */
const endToasts = new Map<string, string>()

function markRead(): void {
  if (!document.hasFocus()) return
  const { view, frontIds } = useNavigation.getState()
  for (const sessionId of view?.type === 'review' ? [view.sessionId] : frontIds.filter((id) => isOnScreen(id))) {
    if (!getSession(sessionId)?.unread || marking.has(sessionId)) continue
    marking.add(sessionId)
    // A failure only leaves the dot in place until the next look.
    const done = (): boolean => marking.delete(sessionId)
    call('sessions.update', { sessionId, unread: false }).then(done, done)
  }
}

function announceEnd(session: SessionSummary): void {
  // Land reports its own end, after the turns that it needs.
  const task = getTask(session.id)
  if (task?.state === 'landing') return
  // A task that an agent started reports to that agent. The user is told when that agent's own turn ends.
  if (task?.parent !== undefined && getTask(task.parent)?.state === 'working') return
  const failed = session.outcome === 'error'
  const title = sessionTitle(session)
  const verb = failed ? 'Failed' : 'Finished'
  notify({ title, body: `${verb}. Click to see.`, sessionId: session.id })
  const { view } = useNavigation.getState()
  const showsTask = view?.type === 'tasks' || (view?.type === 'review' && view.sessionId === session.id)
  if (document.hasFocus() && !isOnScreen(session.id) && !showsTask) {
    const message = `${verb}: ${title.length > 32 ? `${title.slice(0, 30)}…` : title}`
    endToasts.set(session.id, message)
    toast(message, {
      tone: failed ? 'danger' : 'success',
      action: { label: 'Show', run: () => openSession(session.id) },
    })
  }
}

function dropStaleToasts(): void {
  for (const [sessionId, message] of endToasts) {
    if (getSession(sessionId) && !isOnScreen(sessionId)) continue
    endToasts.delete(sessionId)
    dismissToast(message)
  }
}

function showTitle(): void {
  const session = getSession(activeSessionId() ?? '')
  const waiting = useSessionStore.getState().list.filter(({ activity }) => activity === 'waiting').length
  const title = `${waiting > 0 ? `(${waiting}) ` : ''}${session?.title ? `${session.title} – ` : ''}${APP_NAME}`
  if (document.title !== title) document.title = title
}

/** Tells the user of turns that end out of sight, and marks as read what is in sight. */
export function startAttention(): void {
  useSessionStore.subscribe(({ list }, before) => {
    for (const session of list) {
      const earlier = before.byId.get(session.id)
      const hadTurn = isRunning(earlier) && !earlier?.elsewhere
      if (hadTurn && !isRunning(session) && session.unread && session.outcome !== 'cancelled') announceEnd(session)
    }
  })
  for (const react of [markRead, dropStaleToasts, showTitle]) {
    useSessionStore.subscribe(react)
    useNavigation.subscribe(react)
  }
  addEventListener('focus', markRead)
  showTitle()
}
