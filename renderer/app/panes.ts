import { create } from 'zustand'
import type { Found } from '../../common/history.ts'

export type SidePanel = 'changes' | 'summary' | 'outline' | 'inspector'

/** A place in a transcript to scroll to, and the match to mark there. */
export interface Target {
  readonly item: number
  readonly found?: Found
  /** An earlier item to open as well, such as the reasoning before an edit. */
  readonly context?: number
}

/** What a session's pane shows. It is kept here because a covered pane is not mounted. */
export interface Pane {
  readonly side?: SidePanel
  readonly replay?: boolean
  /** Counts the requests to find, so that each one can focus the bar. */
  readonly find?: number
  readonly target?: Target
  /** The message box should take the focus. */
  readonly wantsFocus?: boolean
}

const plainPane: Pane = {}
const usePanes = create<Readonly<Record<string, Pane | undefined>>>(() => ({}))

export const getPane = (sessionId: string): Pane => usePanes.getState()[sessionId] ?? plainPane

export const usePane = <Key extends keyof Pane>(sessionId: string, key: Key): Pane[Key] =>
  usePanes((panes) => panes[sessionId]?.[key])

export function setPane(sessionId: string, change: Pane): void {
  usePanes.setState({ [sessionId]: { ...getPane(sessionId), ...change } })
}

export function forgetPane(sessionId: string): void {
  usePanes.setState({ [sessionId]: undefined })
}

export function toggleSidePanel(sessionId: string, side: SidePanel): void {
  const open = getPane(sessionId).side === side
  setPane(sessionId, open ? { side: undefined, wantsFocus: true } : { side })
}
