import { call } from '../connection/index.ts'
import { onDemand, plural, showDialog, toast } from '../ui/index.ts'
import { openRewind } from './dialogs.tsx'
import { showNotes } from './notes.tsx'

const ConflictDialog = onDemand(() => import('./ConflictDialog.tsx'))

/** Applies a worktree's changes to the user's folder, or shows why not. Gives whether it did. */
export async function keepWork(sessionId: string): Promise<boolean> {
  const { conflicts, applied, undo, notes } = await call('workspace.keep', { sessionId })
  if (conflicts.length > 0) {
    showDialog((close) => <ConflictDialog sessionId={sessionId} conflicts={conflicts} onClose={close} />)
    return false
  }
  if (undo === undefined) toast('Your folder already has all of these changes.')
  else {
    toast(`Kept: ${plural(applied, 'file')} changed in your folder.`, {
      action: { label: 'Undo', run: () => openRewind(sessionId, { id: undo, kind: 'keep' }) },
    })
  }
  showNotes('Kept, with something to check', notes)
  return true
}
