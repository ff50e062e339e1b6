import { onDemand } from '../ui/index.ts'

export const ModelsPage = onDemand(() => import('./ModelsPage.tsx'))
