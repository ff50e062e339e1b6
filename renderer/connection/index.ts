export { call, type CallResult, type FeedValue, type Payload, subscribe } from './calls.ts'
export { useConnectionStatus } from './connection.ts'
export { useCall, useFeed } from './hooks.ts'
