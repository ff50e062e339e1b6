import { lazy } from 'react'

export { GroupActions } from './FollowUp.tsx'
export { openFanOut } from './open-fan-out.tsx'

export const CompareView = lazy(() => import('./CompareView.tsx'))
