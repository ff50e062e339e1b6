import { Layer } from 'effect'
import { SessionRunners } from './runners.ts'
import { Sessions } from './sessions.ts'

export { SessionRunners, Sessions }
export { importAgentSessions } from './import-agent.ts'
export { claimWhenDue, parkIfPassing, ResumingLayer } from './parking/resuming.ts'
export { parkedSessions, PARKING_TOPIC, unpark } from './parking/rows.ts'
export { existingFolder, type NewSession } from './sessions.ts'

export const SessionsLayer = Layer.provideMerge(Sessions.layer, SessionRunners.layer)
