export { Composer } from './Composer.tsx'
export { attachFiles, clearFailure, connectAgent, send } from './sending.ts'
