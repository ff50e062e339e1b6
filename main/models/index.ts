export { bundledAgents, isStrandsAgent } from './bundled.ts'
export { availableModels } from './resolve.ts'
export { workerConfig, workerModels, workerStore } from './worker-config.ts'
