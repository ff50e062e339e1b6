export { isUsable } from './AgentChoice.tsx'
export { openFanOut } from './open-fan-out.tsx'
export { openNewSession } from './open-new-session.tsx'
export { startTour } from './start-session.ts'
