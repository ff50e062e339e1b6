import { onDemand } from '../ui/index.ts'

export { openCommit, openPush } from './dialogs.tsx'
export { FileStatus, FileToggle, isGlanceable } from './FileList.tsx'
export { FilePatch } from './FilePatch.tsx'
export { showNotes } from './notes.tsx'
export { totalOf } from './total.ts'
export { TurnActions } from './TurnActions.tsx'

export const ChangesPanel = onDemand(() => import('./ChangesPanel.tsx'))
