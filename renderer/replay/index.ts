import { onDemand } from '../ui/index.ts'

export const Replay = onDemand(() => import('./Replay.tsx'))
