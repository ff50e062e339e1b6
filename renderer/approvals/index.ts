import { onDemand } from '../ui/index.ts'

export { ApprovalCards } from './ApprovalCards.tsx'
export { followRequests, goToRequest, usePendingCount } from './pending.ts'
export { RefusalActions } from './RefusalActions.tsx'
export { SessionPermissions } from './SessionPermissions.tsx'

export const Inbox = onDemand(() => import('./Inbox.tsx'))
