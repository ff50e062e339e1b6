// What the hosts offer on top of the journal. It is apart from index.ts because importing needs agents, a higher layer.
export { search } from './search/search.ts'
export { reindex } from './search/search-index.ts'
export { listSessions } from './sessions/listing.ts'
export { exportSession } from './transfer/export.ts'
export { importAgentSessions } from './transfer/import-agent.ts'
export { importFile } from './transfer/import-file.ts'
export { tooLarge } from './transfer/session-file.ts'
