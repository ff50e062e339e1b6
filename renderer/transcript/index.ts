export type { TurnActionsProps } from './context.ts'
export { followLatest, revealItem, usePlan, useReadersPlace } from './requests.ts'
export { PlanList } from './rows/PlanList.tsx'
export { Transcript } from './Transcript.tsx'
