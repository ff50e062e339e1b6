import { getSession, isRunning } from '../app/index.ts'
import { showNotes } from '../changes/index.ts'
import { call } from '../connection/index.ts'
import { confirm, toast } from '../ui/index.ts'

export const reopenWorktree = (sessionId: string, skipSetup?: boolean): Promise<void> =>
  call('workspace.reopen', { sessionId, skipSetup })

/** Nothing is lost by it, so it asks only when it would stop an agent. */
export async function discardWork(sessionIds: readonly string[]): Promise<void> {
  const stops = sessionIds.some((id) => isRunning(getSession(id)))
  const question = {
    title: 'Discard work in progress?',
    message: 'This ends the turn. The work so far can be restored.',
  }
  if (stops && !(await confirm({ ...question, action: 'Discard' }))) return
  const notes = await Promise.all(sessionIds.map((sessionId) => call('workspace.discard', { sessionId })))
  toast('Discarded. It stays in history, and Continue brings the work back.')
  showNotes('Not cleaned up', notes.flat())
}
