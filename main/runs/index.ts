export { createRuns } from './fan-out.ts'
export { modelsOf } from './compare.ts'
