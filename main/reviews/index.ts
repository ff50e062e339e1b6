export { addFindings } from './findings.ts'
export { SecondAgent } from './second-agent.ts'
