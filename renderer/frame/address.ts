import {
  closeView,
  loadSessions,
  openSession,
  openView,
  until,
  useNavigation,
  useTaskStore,
  type View,
} from '../app/index.ts'
import { settingsPages } from '../settings/index.ts'
import { isInFlight } from '../tasks/index.ts'
import { attempt } from '../ui/index.ts'

function partsOf(view: View): (string | undefined)[] {
  if (view.type === 'settings') return [view.type, view.page]
  if (view.type === 'review') return [view.type, view.sessionId]
  return view.type === 'compare' ? [view.type, view.group] : [view.type]
}

function followAddress(): void {
  const [, type, name] = location.hash.split('/')
  if (type === 'session' && name) openSession(name)
  else if (type === 'compare' && name) openView({ type, group: name })
  else if (type === 'review' && name)
    attempt(() => loadSessions([name]).then(() => openView({ type, sessionId: name })))
  else if (type === 'settings') openView({ type, page: settingsPages.find(({ id }) => id === name)?.id })
  else if (type === 'history' || type === 'usage' || type === 'inbox' || type === 'tasks') openView({ type })
}

const namesPlace = (): boolean => location.hash.length > '#/'.length

/** A user with work in flight starts at the overview, unless they have already done something else. */
async function startAtOverview(): Promise<void> {
  let acted = false
  for (const type of ['pointerdown', 'keydown'])
    addEventListener(type, () => (acted = true), { once: true, capture: true })
  await until(useTaskStore, ({ loaded }) => loaded)
  if (!acted && !useNavigation.getState().view && useTaskStore.getState().list.some(isInFlight))
    openView({ type: 'tasks' })
}

/** Keeps the address's fragment and what is on screen in step. The rest of the address holds the token, and stays. */
export function startAddress(): void {
  let goingBack = false
  if (namesPlace()) followAddress()
  else void startAtOverview()
  addEventListener('hashchange', () => {
    if (namesPlace()) return followAddress()
    goingBack = true
    closeView()
    goingBack = false
  })
  useNavigation.subscribe(({ view, activeId, tabIds }, before) => {
    if (view === before.view && activeId === before.activeId) return
    const parts = view ? partsOf(view) : activeId ? ['session', activeId] : []
    const fragment = `#/${parts.filter(Boolean).join('/')}`
    if (fragment === location.hash) return
    // Each place that the user goes to is a step for the browser's Back. A tab that was closed is no such place.
    const closed = !before.view && before.activeId !== undefined && !tabIds.includes(before.activeId)
    history[before.restored && !goingBack && !closed ? 'pushState' : 'replaceState'](null, '', fragment)
  })
}
