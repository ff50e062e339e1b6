import { ArrowRightLeft, GitFork, ScanSearch } from 'lucide-react'
import { attempt, type MenuEntry, onDemand, showDialog } from '../ui/index.ts'
import type { HandOffStart } from './HandOffDialog.tsx'
import { withFolder } from './Misplaced.tsx'

const HandOffDialog = onDemand(() => import('./HandOffDialog.tsx'))

export function openHandOff(start: HandOffStart): void {
  attempt(() => withFolder(start.sessionId, () => showDialog((close) => <HandOffDialog {...start} onClose={close} />)))
}

export const handOffEntries = (sessionId: string): MenuEntry[] => [
  {
    label: 'Continue with another agent…',
    icon: ArrowRightLeft,
    run: () => openHandOff({ sessionId, purpose: 'continue' }),
  },
  { label: 'Fork…', icon: GitFork, run: () => openHandOff({ sessionId, purpose: 'fork' }) },
  { label: 'Ask another agent to review…', icon: ScanSearch, run: () => openHandOff({ sessionId, purpose: 'review' }) },
]
