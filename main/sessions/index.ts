import { Layer } from 'effect'
import { LiveSessions } from './live-sessions.ts'
import { Sessions } from './sessions.ts'

export { LiveSessions, Sessions }
export { Frame } from './frame.ts'
export { existingFolder, type NewSession } from './sessions.ts'

export const SessionsLayer = Layer.provideMerge(Sessions.layer, LiveSessions.layer)
