import {
  Check,
  Ellipsis,
  FileDiff,
  FlaskConical,
  FolderOpen,
  GitCommitHorizontal,
  GitMerge,
  RefreshCw,
  RotateCcw,
  ScanSearch,
  SquareTerminal,
  Trash2,
  Upload,
} from 'lucide-react'
import type { ReactNode } from 'react'
import { isFinished, type Task } from '../../common/tasks.ts'
import { getSession, isBusy, openView } from '../app/index.ts'
import { openCommit, openPush } from '../changes/index.ts'
import { call } from '../connection/index.ts'
import { openHandOff } from '../handoff/index.ts'
import { openTerminal } from '../terminal/index.ts'
import { IconButton, type MenuEntry, openContextMenu } from '../ui/index.ts'
import { openProjectChecks } from '../worktrees/index.ts'
import { discard, keep, reopen, update } from './actions.tsx'
import { canLand } from './arrange.ts'
import { openLand } from './dialogs.tsx'

function entriesFor(task: Task, fromReview: boolean): MenuEntry[] {
  const { sessionId, worktree, target } = task
  const closed = worktree?.phase === 'closed'
  const inWorktree = worktree !== undefined && !isFinished(task)
  const folder = getSession(sessionId)?.cwd ?? worktree?.root ?? task.project
  const leftovers = worktree?.leftovers
  return [
    { label: 'Show the changes', icon: FileDiff, run: () => openView({ type: 'review', sessionId }) },
    {
      label: 'Ask another agent to review…',
      icon: ScanSearch,
      disabled: task.files === 0,
      run: () => openHandOff({ sessionId, purpose: 'review' }),
    },
    'separator',
    inWorktree && {
      label: 'Land with a message…',
      icon: GitMerge,
      disabled: !canLand(task),
      run: () => openLand(task),
    },
    inWorktree && { label: 'Keep, uncommitted', icon: Check, disabled: !canLand(task), run: () => keep(task) },
    inWorktree &&
      target !== null && {
        label: `Update from ${target}`,
        icon: RefreshCw,
        disabled: isBusy(task) || task.behind === 0,
        run: () => update(task),
      },
    { label: 'Commit…', icon: GitCommitHorizontal, disabled: isBusy(task), run: () => openCommit(sessionId) },
    { label: 'Push…', icon: Upload, run: () => openPush(sessionId) },
    'separator',
    { label: 'The project’s checks…', icon: FlaskConical, run: () => openProjectChecks(task.project) },
    {
      label: 'Open in the editor',
      icon: FolderOpen,
      disabled: closed,
      run: () => call('host.openInEditor', { path: folder }),
    },
    { label: 'Open a terminal', icon: SquareTerminal, disabled: closed, run: () => openTerminal(sessionId) },
    leftovers !== undefined && {
      label: 'Open the ignored files that it left',
      icon: FolderOpen,
      run: () => call('host.openInEditor', { path: leftovers }),
    },
    worktree && 'separator',
    closed && { label: 'Bring the worktree back', icon: RotateCcw, run: () => reopen(task) },
    worktree && (!closed || inWorktree) && { label: 'Discard', icon: Trash2, run: () => discard([task], fromReview) },
  ]
}

export const TaskMenu = ({
  task,
  fromReview = false,
}: {
  readonly task: Task
  readonly fromReview?: boolean
}): ReactNode => (
  <IconButton
    size="small"
    icon={Ellipsis}
    label="Task actions"
    aria-haspopup="menu"
    onClick={(event) => openContextMenu(event, entriesFor(task, fromReview))}
  />
)
