import { Layer } from 'effect'
import { Journal } from './journal/journal.ts'
import { Recovery } from './sessions/recovery.ts'
import { SessionStore } from './sessions/session-store.ts'

export { Journal, SessionStore }
export { readView, writeView } from './sessions/view-state.ts'
export type { StoredControls } from './sessions/stored-controls.ts'

export const HistoryLayer = Layer.mergeAll(Journal.layer, SessionStore.layer, Recovery)
