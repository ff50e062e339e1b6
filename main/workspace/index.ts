export { accountOf } from './account.ts'
export { Workspace } from './workspace.ts'
