export { createRuns } from './fan-out.ts'
export { modelsOf } from './compare.ts'
export { accountFor, handOff } from './hand-off.ts'
