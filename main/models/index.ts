export { bundledAgents, isStrandsAgent } from './bundled.ts'
export type { WorkerModels } from './resolve.ts'
export { workerModels } from './worker-models.ts'
