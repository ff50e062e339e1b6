import { create } from 'zustand'
import { attempt, toast } from '../ui/index.ts'
import { setPane, type SidePanel, type Target } from './panes.ts'
import { getSession, loadSessions } from './sessions.ts'
import { type FileTarget, sessionOfPane, toolPaneId } from './tool-panes.ts'

export type SettingsPage = 'general' | 'agents' | 'models' | 'permissions' | 'disk'

/** A screen that takes the place of the panes. */
export type View =
  | { readonly type: 'settings'; readonly page?: SettingsPage }
  | { readonly type: 'history'; readonly query?: string }
  | { readonly type: 'inbox' }
  | { readonly type: 'usage' }
  | { readonly type: 'tasks' }
  | { readonly type: 'review'; readonly sessionId: string }
  | { readonly type: 'compare'; readonly group: string }

export type Split = 'right' | 'below'

interface Navigation {
  readonly view?: View
  /** The view was opened from the overview, and leads back there. */
  readonly fromOverview?: boolean
  /** The session in the active pane, or the one whose terminal or file is there. */
  readonly activeId?: string
  readonly activePaneId?: string
  /** The front tab of each pane that is on screen when no view covers them. */
  readonly frontIds: readonly string[]
  /** The sessions that have a tab of any kind. */
  readonly tabIds: readonly string[]
  readonly paneIds: readonly string[]
  /** One pane hides the others. */
  readonly maximized?: boolean
  /** The stored layout is back. */
  readonly restored: boolean
}

export const useNavigation = create<Navigation>(() => ({ frontIds: [], tabIds: [], paneIds: [], restored: false }))

/** What navigation needs of the tabs. They attach themselves, so that features need not import them. */
interface Dock {
  open(sessionId: string, split?: Split): void
  openSideBySide(sessionIds: readonly string[]): void
  openTool(paneId: string, target?: FileTarget): void
  close(paneId: string): void
}

export let attachDock: (dock: Dock) => void
const dock = new Promise<Dock>((resolve) => (attachDock = resolve))

async function existing(sessionIds: readonly string[]): Promise<readonly string[]> {
  await loadSessions(sessionIds)
  const found = sessionIds.filter(getSession)
  if (found.length < sessionIds.length)
    toast('That session does not exist. It may have been deleted.', { tone: 'danger' })
  return found
}

interface OpenOptions {
  readonly split?: Split
  readonly item?: number
  readonly found?: Target['found']
  readonly context?: number
  readonly side?: SidePanel
  readonly replay?: boolean
}

export function openSession(sessionId: string, { split, item, found, context, ...pane }: OpenOptions = {}): void {
  attempt(async () => {
    const tabs = await dock
    if ((await existing([sessionId])).length === 0) return
    const jump = item !== undefined && { target: { item, found, context }, replay: false }
    // A jump within the present session comes from its find bar or outline, which keep the focus.
    const keepsFocus = pane.replay || pane.side || (jump && sessionId === activeSessionId())
    setPane(sessionId, { wantsFocus: !keepsFocus, ...jump, ...pane })
    tabs.open(sessionId, split)
    useNavigation.setState({ view: undefined })
  })
}

export function openToolPane(paneId: string, target?: FileTarget): void {
  attempt(async () => {
    const tabs = await dock
    if ((await existing([sessionOfPane(paneId)])).length === 0) return
    setPane(paneId, { wantsFocus: true })
    tabs.openTool(paneId, target)
    useNavigation.setState({ view: undefined })
  })
}

/** Shows a file beside its session. A relative path is taken from the session's folder. */
export function openFile(sessionId: string, path: string, line?: number): void {
  openToolPane(toolPaneId('file', sessionId), { path, line: line ? Math.trunc(line) : undefined })
}

/** Closes a tab. A session stays in history. */
export function closePane(paneId: string): void {
  void dock.then((tabs) => tabs.close(paneId))
}

/** Gives each session a pane of its own. */
export function openSideBySide(sessionIds: readonly string[]): void {
  attempt(async () => {
    const tabs = await dock
    tabs.openSideBySide(await existing(sessionIds))
    closeView()
  })
}

export function openView(view: View): void {
  const isDetail = view.type === 'review' || view.type === 'compare'
  useNavigation.setState((before) => ({ view, fromOverview: isDetail && before.view?.type === 'tasks' }))
}

export function goBack(): void {
  if (useNavigation.getState().fromOverview) openView({ type: 'tasks' })
  else closeView()
}

export function closeView(): void {
  useNavigation.setState({ view: undefined })
  const { activePaneId } = useNavigation.getState()
  if (activePaneId) setPane(activePaneId, { wantsFocus: true })
}

/** The session that commands apply to. There is none while a view is open. */
export const activeSessionId = ({ view, activeId } = useNavigation.getState()): string | undefined =>
  view ? undefined : activeId

export const useActiveSessionId = (): string | undefined => useNavigation(activeSessionId)

export const isOnScreen = (sessionId: string, { view, frontIds } = useNavigation.getState()): boolean =>
  !view && frontIds.includes(sessionId)
