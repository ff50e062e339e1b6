import { onDemand } from '../ui/index.ts'

export { GroupActions } from './FollowUp.tsx'
export { openFanOut } from './open-fan-out.tsx'

export const CompareView = onDemand(() => import('./CompareView.tsx'))
