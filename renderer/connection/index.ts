export { call, type CallResult, type Payload, subscribe } from './calls.ts'
export { useConnectionStatus } from './connection.ts'
export { overSocket } from './links.ts'
export { type Loaded, useCall, useFeed } from './hooks.ts'
