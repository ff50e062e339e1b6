export { bundledAgents, isStrandsAgent } from './bundled.ts'
export { availableModels } from './resolve.ts'
export { workerConfig, workerStore } from './worker-config.ts'
