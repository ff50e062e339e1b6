import { closeView, openSession, openView, useNavigation, type View } from '../app/index.ts'
import { settingsPages } from '../settings/index.ts'

function partsOf(view: View): (string | undefined)[] {
  if (view.type === 'settings') return [view.type, view.page]
  return view.type === 'compare' ? [view.type, view.group] : [view.type]
}

function followAddress(): void {
  const [, type, name] = location.hash.split('/')
  if (type === 'session' && name) openSession(name)
  else if (type === 'compare' && name) openView({ type, group: name })
  else if (type === 'settings') openView({ type, page: settingsPages.find(({ id }) => id === name)?.id })
  else if (type === 'history' || type === 'usage' || type === 'inbox') openView({ type })
}

/** Keeps the address's fragment and what is on screen in step. The rest of the address holds the token, and stays. */
export function startAddress(): void {
  let goingBack = false
  followAddress()
  addEventListener('hashchange', () => {
    if (location.hash.length > '#/'.length) return followAddress()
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
