export { createRuns } from './fan-out.ts'
