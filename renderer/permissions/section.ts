import { create } from 'zustand'
import { openView } from '../app/index.ts'

/** Which half of the page is shown. It is kept, so that the user can come back from a transcript. */
export const useSection = create<'rules' | 'log'>(() => 'rules')

export function openAuditLog(): void {
  useSection.setState('log', true)
  openView({ type: 'settings', page: 'permissions' })
}
