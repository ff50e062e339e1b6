import { onDemand } from '../ui/index.ts'

export { ApprovalCards } from './ApprovalCards.tsx'
export { followRequests, goToRequest, usePendingCount } from './pending.ts'
export { PresetPicker } from './PresetPicker.tsx'

export const Inbox = onDemand(() => import('./Inbox.tsx'))
