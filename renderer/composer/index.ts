export { Composer } from './Composer.tsx'
export { attachFiles, connectAgent, send } from './sending.ts'
