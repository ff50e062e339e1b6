import { create } from 'zustand'
import { openSession, openView } from '../app/index.ts'

/** Which half of the page is shown. */
export const useSection = create<'rules' | 'log'>(() => 'rules')

export function openAuditLog(): void {
  useSection.setState('log', true)
  openView({ type: 'settings', page: 'permissions' })
}

let leftForEntry = false

export function showInTranscript(sessionId: string, item: number): void {
  leftForEntry = true
  openSession(sessionId, { item })
}

/** The page opens at the rules again, unless the user is in the middle of going through the log. */
export function onPageClosed(): void {
  if (!leftForEntry) useSection.setState('rules', true)
  leftForEntry = false
}
