import { create } from 'zustand'
import { readStored, writeStored } from './stored.ts'

interface Arrangement {
  readonly sidebarWidth: number
  readonly sidebarHidden: boolean
  readonly sidePanelWidth: number
  /** It slows a terminal down, so it is off until it is asked for. */
  readonly terminalForScreenReader?: boolean
  /** Whether diffs have their two sides side by side: in the Changes panel, and when that fills the window. */
  readonly splitChanges: boolean
  readonly splitReview: boolean
  readonly foldedProjects: readonly string[]
}

/** How the user has arranged the parts around the panes. */
export const useArrangement = create<Arrangement>(() => ({
  sidebarWidth: 232,
  sidebarHidden: false,
  sidePanelWidth: 440,
  splitChanges: false,
  splitReview: true,
  foldedProjects: [],
}))

export async function restoreArrangement(): Promise<void> {
  useArrangement.setState((await readStored<Arrangement>('arrangement')) ?? {})
  useArrangement.subscribe(() => writeStored('arrangement', useArrangement.getState))
}
