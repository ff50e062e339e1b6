export { isUsable } from './AgentChoice.tsx'
export { openNewSession } from './open-new-session.tsx'
export { startTour } from './start-session.ts'
