import { lazy } from 'react'

export { ApprovalCards } from './ApprovalCards.tsx'
export { followRequests, goToRequest, usePendingCount } from './pending.ts'
export { PresetPicker } from './PresetPicker.tsx'

export const Inbox = lazy(() => import('./Inbox.tsx'))
