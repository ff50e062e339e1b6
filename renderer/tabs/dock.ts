import type {
  AddPanelOptions,
  DockviewApi,
  DockviewGroupPanel,
  IDockviewPanel,
  SerializedDockview,
} from 'dockview-react'
import { create } from 'zustand'
import {
  attachDock,
  connected,
  type FileTarget,
  forgetPane,
  getSession,
  loadSessions,
  onSessionRemoved,
  readStored,
  sessionOfPane,
  setPane,
  type Split,
  toolKindOf,
  unloadDraft,
  useNavigation,
  writeStored,
} from '../app/index.ts'
import { call } from '../connection/index.ts'
import { attempt, toastError } from '../ui/index.ts'

let api: DockviewApi | undefined
const closed: string[] = []

/** Counts the times that dockview has moved elements about, which resets their scroll places without an event. */
export const useRearrangements = create(() => 0)

export const dockApi = (): DockviewApi | undefined => api

/** The latest closed tab that can be opened again. */
export const lastClosed = (): string | undefined => closed.findLast((id) => getSession(id) && !api?.getPanel(id))

const addTab = (
  dock: DockviewApi,
  id: string,
  position?: AddPanelOptions['position'],
  params?: object,
): IDockviewPanel =>
  dock.addPanel({
    id,
    ...(toolKindOf(id) ? { component: 'tool', tabComponent: 'tool', params } : { component: 'session' }),
    minimumWidth: 200,
    minimumHeight: 160,
    ...(position && { position }),
  })

/** A terminal or a file joins the others of its kind. The first terminal goes below its session, and the first file beside it. */
function openTool(dock: DockviewApi, id: string, target?: FileTarget): void {
  const existing = dock.getPanel(id)
  if (existing) {
    existing.api.updateParameters({ target })
    return existing.api.setActive()
  }
  const kind = toolKindOf(id)
  const sibling = dock.panels.find((panel) => toolKindOf(panel.id) === kind)
  if (sibling) return void addTab(dock, id, { referenceGroup: sibling.group }, { target })
  const referenceGroup = dock.getPanel(sessionOfPane(id))?.group ?? dock.activeGroup
  const height = referenceGroup?.height
  const direction = kind === 'terminal' ? 'below' : 'right'
  const added = addTab(dock, id, referenceGroup && { referenceGroup, direction }, { target })
  if (direction === 'below' && height) added.group.api.setSize({ height: Math.round(height * 0.38) })
}

export function splitOff(panel: IDockviewPanel, split: Split, group = panel.group): void {
  if (panel.group === group && group.size === 1) return
  panel.api.moveTo({ group, position: split === 'right' ? 'right' : 'bottom' })
}

function open(dock: DockviewApi, id: string, split?: Split): void {
  // A conversation does not open among terminals or files.
  const referenceGroup = [dock.activePanel, ...dock.panels].find((tab) => tab && !toolKindOf(tab.id))?.group
  const panel = dock.getPanel(id)
  if (!panel) addTab(dock, id, referenceGroup && { referenceGroup, direction: split })
  else if (split && referenceGroup === panel.group) splitOff(panel, split)
  else panel.api.setActive()
}

/** Up to three sessions stand in a row. More fill a second row, and any others become tabs. */
function openSideBySide(dock: DockviewApi, ids: readonly string[]): void {
  const columns = ids.length === 4 ? 2 : 3
  joinAll(dock)
  const panels = ids.map((id) => dock.getPanel(id) ?? addTab(dock, id))
  for (const [index, panel] of panels.entries()) {
    const neighbour = panels[index < columns ? index - 1 : index - columns]
    if (!neighbour) continue
    if (index < 2 * columns) splitOff(panel, index < columns ? 'right' : 'below', neighbour.group)
    else panel.api.moveTo({ group: neighbour.group, skipSetActive: true })
  }
  const row = panels.slice(0, columns)
  for (const panel of row.slice(0, -1)) panel.group.api.setSize({ width: dock.width / row.length })
  panels[0]?.api.setActive()
}

export function joinAll(dock: DockviewApi): void {
  const active = dock.activePanel
  const [first, ...rest] = dock.groups
  for (const group of rest) group.api.moveTo({ group: first, position: 'center' })
  active?.api.setActive()
}

function publish(dock: DockviewApi): void {
  const ids = (panels: readonly (IDockviewPanel | undefined)[]): string[] => panels.flatMap((panel) => panel?.id ?? [])
  const shown = dock.hasMaximizedGroup() ? dock.groups.filter((group) => group.api.isMaximized()) : dock.groups
  useNavigation.setState({
    activeId: dock.activePanel && sessionOfPane(dock.activePanel.id),
    activePaneId: dock.activePanel?.id,
    frontIds: ids(shown.map((group) => group.activePanel)),
    tabIds: [...new Set(ids(dock.panels).map(sessionOfPane))],
    paneIds: ids(dock.panels),
    maximized: dock.hasMaximizedGroup(),
  })
}

function onToolClosed(id: string): void {
  forgetPane(id)
  if (toolKindOf(id) === 'terminal') attempt(() => call('terminal.close', { id }))
  if (api?.activePanel && document.activeElement === document.body) setPane(api.activePanel.id, { wantsFocus: true })
}

function onClosed(sessionId: string): void {
  closed.push(sessionId)
  if (closed.length > 20) closed.shift()
  forgetPane(sessionId)
  unloadDraft(sessionId)
  if (getSession(sessionId)) attempt(() => call('sessions.release', { sessionId }))
}

/** A title that is stored here would outlive its session's deletion. Each tab sets its own again. */
const withoutTitles = (layout: SerializedDockview): SerializedDockview => ({
  ...layout,
  panels: Object.fromEntries(Object.entries(layout.panels).map(([id, panel]) => [id, { ...panel, title: undefined }])),
})

async function restoreLayout(dock: DockviewApi): Promise<void> {
  await connected()
  const layout = await readStored<SerializedDockview>('layout')
  if (!layout) return
  await loadSessions(Object.keys(layout.panels).map(sessionOfPane))
  dock.fromJSON(layout)
  for (const panel of dock.panels) if (!getSession(sessionOfPane(panel.id))) dock.removePanel(panel)
}

function revealFrontTab(group: DockviewGroupPanel): void {
  requestAnimationFrame(() => {
    const tab = group.element.querySelector('.dv-active-tab')
    tab?.scrollIntoView({ block: 'nearest', inline: 'nearest' })
    // After a resize dockview scrolls back to the last place it heard of, and the real event would come too late.
    tab?.parentElement?.dispatchEvent(new Event('scroll'))
  })
}

function preparePane(group: DockviewGroupPanel): void {
  // Panes are not landmarks: those of a fan-out would all have the same name.
  group.element.setAttribute('role', 'group')
  // The row of tabs also narrows when the buttons beside it appear.
  const row = group.element.querySelector('.dv-tabs-container')
  if (row) new ResizeObserver(() => revealFrontTab(group)).observe(row)
}

export async function startDock(dock: DockviewApi): Promise<void> {
  api = dock
  dock.onDidAddGroup(preparePane)
  await restoreLayout(dock).catch(toastError)

  const close = (id: string): void => dock.getPanel(id)?.api.close()
  onSessionRemoved((removed) =>
    dock.panels.filter(({ id }) => sessionOfPane(id) === removed).forEach(({ id }) => close(id)),
  )
  dock.onDidRemovePanel(({ id }) =>
    queueMicrotask(() => dock.getPanel(id) ?? (toolKindOf(id) ? onToolClosed : onClosed)(id)),
  )
  for (const onRearranged of [dock.onDidMovePanel, dock.onDidAddGroup, dock.onDidRemoveGroup]) {
    onRearranged(() => {
      useRearrangements.setState((count) => count + 1)
      dock.groups.forEach(revealFrontTab)
    })
  }
  dock.onDidActivePanelChange(() => {
    if (dock.hasMaximizedGroup() && !dock.activeGroup?.api.isMaximized()) dock.exitMaximizedGroup()
    publish(dock)
  })
  dock.onDidMaximizedGroupChange(() => publish(dock))
  dock.onDidLayoutChange(() => {
    publish(dock)
    writeStored('layout', () => withoutTitles(dock.toJSON()))
  })
  publish(dock)
  useNavigation.setState({ restored: true })
  attachDock({
    open: (id, split) => open(dock, id, split),
    openSideBySide: (ids) => openSideBySide(dock, ids),
    openTool: (id, target) => openTool(dock, id, target),
    close,
  })
}
