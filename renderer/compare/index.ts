import { onDemand } from '../ui/index.ts'

export { GroupActions } from './FollowUp.tsx'
export { useRunName } from './run-name.ts'

export const CompareView = onDemand(() => import('./CompareView.tsx'))
