import type { DockviewApi, IDockviewPanel } from 'dockview-react'
import {
  activeSessionId,
  type Behaviour,
  type Behaviours,
  closeView,
  openSession,
  setPane,
  useNavigation,
} from '../app/index.ts'
import { dockApi, joinAll, lastClosed, splitOff } from './dock.ts'

type Action = (panel: IDockviewPanel, dock: DockviewApi) => void

/** A command for the active tab, which leaves the focus in the pane that is active afterwards. */
function forActiveTab(
  action: Action,
  applies = (_panel: IDockviewPanel, _dock: DockviewApi): boolean => true,
): Behaviour {
  return {
    enabled(): boolean {
      const dock = dockApi()
      return !!dock?.activePanel && activeSessionId() !== undefined && applies(dock.activePanel, dock)
    },
    run(): void {
      const dock = dockApi()
      if (!dock?.activePanel) return
      action(dock.activePanel, dock)
      if (dock.activePanel) setPane(dock.activePanel.id, { wantsFocus: true })
    },
  }
}

const neighbour = <T>(list: readonly T[], item: T, step: number): T | undefined =>
  list.at((list.indexOf(item) + step) % list.length)

/** Panes from left to right, and within a column from top to bottom. */
function groupsInOrder(dock: DockviewApi): DockviewApi['groups'] {
  return dock.groups
    .map((group) => ({ group, box: group.element.getBoundingClientRect() }))
    .sort((a, b) => a.box.left - b.box.left || a.box.top - b.box.top)
    .map(({ group }) => group)
}

const tabsInOrder = (dock: DockviewApi): IDockviewPanel[] => groupsInOrder(dock).flatMap((group) => group.panels)

const stepTab =
  (step: number): Action =>
  (panel, dock) =>
    neighbour(tabsInOrder(dock), panel, step)?.api.setActive()

const stepPane =
  (step: number): Action =>
  (panel, dock) =>
    neighbour(groupsInOrder(dock), panel.group, step)?.api.setActive()

/** Past the end of its row, a tab moves into the next pane. */
const moveTab =
  (step: number): Action =>
  (panel, dock) => {
    const index = panel.group.panels.indexOf(panel) + step
    if (index >= 0 && index < panel.group.size) return panel.api.moveTo({ group: panel.group, index })
    const groups = groupsInOrder(dock)
    const group = groups[groups.indexOf(panel.group) + step]
    if (group) panel.api.moveTo({ group, index: step > 0 ? 0 : group.size })
  }

export function closeOthers(panel: IDockviewPanel): void {
  for (const other of panel.group.panels.filter((tab) => tab !== panel)) other.api.close()
}

/** Shows the tab at a place from 1 to 8, or the last one for 9. */
export function showTabAt(place: number): void {
  const dock = dockApi()
  const panel = dock && tabsInOrder(dock).at(place === 9 ? -1 : place - 1)
  if (!panel) return
  panel.api.setActive()
  closeView()
}

const hasSiblings = (panel: IDockviewPanel): boolean => panel.group.size > 1
const isSplit = (_panel: IDockviewPanel, dock: DockviewApi): boolean => dock.groups.length > 1
const closeTab = forActiveTab((panel) => panel.api.close())

export const tabCommands = {
  'tab.close': { run: () => (useNavigation.getState().view ? closeView() : closeTab.run()) },
  'tab.closeOthers': forActiveTab(closeOthers, hasSiblings),
  'tab.reopen': { enabled: () => lastClosed() !== undefined, run: () => openSession(lastClosed() ?? '') },
  'tab.next': forActiveTab(stepTab(1)),
  'tab.previous': forActiveTab(stepTab(-1)),
  'tab.moveRight': forActiveTab(moveTab(1)),
  'tab.moveLeft': forActiveTab(moveTab(-1)),
  'pane.splitRight': forActiveTab((panel) => splitOff(panel, 'right'), hasSiblings),
  'pane.splitDown': forActiveTab((panel) => splitOff(panel, 'below'), hasSiblings),
  'pane.next': forActiveTab(stepPane(1), isSplit),
  'pane.previous': forActiveTab(stepPane(-1), isSplit),
  'pane.maximize': forActiveTab(({ api }) => (api.isMaximized() ? api.exitMaximized() : api.maximize()), isSplit),
  'pane.joinAll': forActiveTab((_panel, dock) => joinAll(dock), isSplit),
} satisfies Partial<Behaviours>
