export { bundledAgents, isStrandsAgent } from './bundled.ts'
export { availableModels } from './resolve.ts'
export { ModelTrial } from './trial.ts'
export { workerConfig, workerStore } from './worker-config.ts'
