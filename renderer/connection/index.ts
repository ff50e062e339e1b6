export { call, type CallResult, type Payload, subscribe } from './calls.ts'
export { useConnectionStatus } from './connection.ts'
export { inBrowser } from './links.ts'
export { useCall, useFeed } from './hooks.ts'
