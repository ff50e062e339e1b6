export type { TurnActionsProps } from './context.ts'
export { followLatest, revealItem, usePlan, useReadersPlace, useWholePlan } from './requests.ts'
export { PlanList } from './rows/PlanList.tsx'
export { Transcript } from './Transcript.tsx'
