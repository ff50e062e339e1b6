export { activeSession, sessionCommands } from './session-commands.ts'
export { sessionExtras } from './session-menu.ts'
export { SessionPane } from './SessionPane.tsx'
export { SessionToolbar } from './SessionToolbar.tsx'
