import { onDemand } from '../ui/index.ts'

export { GroupActions } from './FollowUp.tsx'

export const CompareView = onDemand(() => import('./CompareView.tsx'))
