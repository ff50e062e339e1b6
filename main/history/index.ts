import { Layer } from 'effect'
import { Journal } from './journal/journal.ts'
import { Recovery } from './sessions/recovery.ts'
import { SessionStore } from './sessions/session-store.ts'

export { Journal, SessionStore }
export type { Deletion } from './sessions/erase.ts'
export * as noteRows from './sessions/note-rows.ts'
export { updateSession } from './sessions/session-rows.ts'
export * as turnRows from './sessions/turn-rows.ts'
export type { Prompt, Turn } from './sessions/turn-rows.ts'
export type { StoredControls } from './sessions/stored-controls.ts'
export { parseQuery } from './search/query.ts'
export { search } from './search/search.ts'
export { reindex } from './search/search-index.ts'
export { listSessions } from './sessions/listing.ts'
export { exportSession } from './transfer/export.ts'
export { importFile } from './transfer/import-file.ts'
export { tooLarge } from './transfer/session-file.ts'
export { stagedImport } from './transfer/staged-import.ts'

export const HistoryLayer = Layer.mergeAll(Journal.layer, SessionStore.layer, Recovery)
