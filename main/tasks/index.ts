export { settingsFor } from './checking.ts'
export { createSessionIn } from './sessions.ts'
export { Tasks } from './tasks.ts'
export { tellOfRewind } from './telling.ts'
