import { onDemand } from '../ui/index.ts'

export const Inspector = onDemand(() => import('./Inspector.tsx'))
