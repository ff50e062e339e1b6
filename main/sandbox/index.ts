export type { Enclosure } from './enclosure.ts'
export { addressesIn, configuredIn, secure } from './hosts.ts'
export { type AgentToEnclose, type Errand, Sandbox } from './sandbox.ts'
