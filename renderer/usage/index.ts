import { onDemand } from '../ui/index.ts'

export const UsageView = onDemand(() => import('./UsageView.tsx'))
