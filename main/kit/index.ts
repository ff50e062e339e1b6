export type {
  AgentPart,
  ConfigOption,
  PromptBlock,
  SessionControls,
  ToolDetail,
  Usage,
} from '../../common/transcript/index.ts'
export * from './bindings/file-store.ts'
export * from './bindings/store.ts'
export { connectAgent } from './connect.ts'
export * from './errors.ts'
export { probeAgent, probeConnection } from './probe.ts'
export { type Leftovers, stopLeftovers } from '../processes/system/leftovers.ts'
export { stopProcessTree } from '../processes/system/process-tree.ts'
export type * from './profiles/dialect.ts'
export { agentEnv, profiles, resolveProfile } from './profiles/registry.ts'
export { EventFolder } from './translate/events.ts'
export type * from './profiles/profile.ts'
export type * from './profiles/sandbox-needs.ts'
export type * from './types/agent.ts'
export type * from './types/connection.ts'
export type * from './types/parts.ts'
export type * from './types/requests.ts'
export type * from './types/session.ts'
export { commandLine } from '../processes/system/command-line.ts'
