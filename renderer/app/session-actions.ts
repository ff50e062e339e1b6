import { Archive, ArchiveRestore, Pencil, Pin, PinOff, Trash2 } from 'lucide-react'
import type { SessionSummary } from '../../common/sessions.ts'
import { call } from '../connection/index.ts'
import { askText, confirm, type MenuEntry, toast } from '../ui/index.ts'
import { closePane } from './navigation.ts'
import { sessionTitle } from './sessions.ts'

type Subject = Pick<SessionSummary, 'id' | 'title' | 'pinned' | 'archived' | 'worktree'>

export async function renameSession({ id, title: value }: Subject): Promise<void> {
  const title = await askText({ title: 'Rename session', label: 'Title', value, action: 'Rename' })
  if (title) await call('sessions.update', { sessionId: id, title })
}

async function archive(sessionId: string): Promise<void> {
  await call('sessions.update', { sessionId, archived: true })
  closePane(sessionId)
  toast('Archived. It stays in History.', {
    action: { label: 'Undo', run: () => call('sessions.update', { sessionId, archived: false }) },
  })
}

async function deleteSession(session: Subject): Promise<void> {
  const spared = session.worktree ? ' Work that has not landed stays in History, under Saved work.' : ''
  const confirmed = await confirm({
    title: 'Delete this session?',
    message: `“${sessionTitle(session)}” and its whole transcript will be removed from this computer. This cannot be undone.${spared}`,
    action: 'Delete',
    danger: true,
  })
  if (confirmed) await call('sessions.delete', { sessionId: session.id })
}

/** What can be done to a stored session, wherever it is listed. */
export function sessionActions(session: Subject): MenuEntry[] {
  const { id: sessionId, pinned, archived } = session
  return [
    { label: 'Rename…', icon: Pencil, run: () => renameSession(session) },
    {
      label: pinned ? 'Unpin' : 'Pin',
      icon: pinned ? PinOff : Pin,
      run: () => call('sessions.update', { sessionId, pinned: !pinned }),
    },
    archived
      ? { label: 'Unarchive', icon: ArchiveRestore, run: () => call('sessions.update', { sessionId, archived: false }) }
      : { label: 'Archive', icon: Archive, run: () => archive(sessionId) },
    { label: 'Delete…', icon: Trash2, danger: true, run: () => deleteSession(session) },
  ]
}
