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
export * from './errors.ts'
export type * from './profiles/profile.ts'
export type * from './types/agent.ts'
export type * from './types/connection.ts'
export type * from './types/parts.ts'
export type * from './types/requests.ts'
export type * from './types/session.ts'
