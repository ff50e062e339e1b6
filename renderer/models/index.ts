import { onDemand } from '../ui/index.ts'

export const ModelsPage = onDemand(async () => ({ default: (await import('./ModelsPage.tsx')).ModelsPage }))
