export { isStrandsAgent } from './bundled.ts'
export { availableModels, resolveModels } from './resolve.ts'
export { ModelTrial } from './trial.ts'
export { workerConfig, workerStore } from './worker-config.ts'
