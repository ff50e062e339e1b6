import { GitMerge, type LucideIcon } from 'lucide-react'
import type { NextAction, Task } from '../../common/tasks.ts'
import { openSession, openView } from '../app/index.ts'
import { openCommit } from '../changes/index.ts'
import { call } from '../connection/index.ts'
import { allowCheck, land, reopen, undo } from './actions.tsx'
import { openLand, openLocate } from './dialogs.tsx'

export interface Step {
  readonly label: string
  readonly hint?: string
  readonly icon?: LucideIcon
  readonly variant?: 'primary' | 'ghost'
  readonly run: (task: Task) => unknown
}

const open = ({ sessionId }: Task): void => openSession(sessionId)

export const steps = {
  answer: { label: 'Answer', variant: 'primary', run: open },
  open: { label: 'Open', run: open },
  locate: { label: 'Find the folder…', run: openLocate },
  resolve: {
    label: 'Send to the agent',
    hint: 'Ask the agent to resolve the conflict',
    run: ({ id }) => call('tasks.resolve', { id }),
  },
  mend: {
    label: 'Send to the agent',
    hint: 'Give the agent the check’s output, and check again after its turn',
    run: ({ id }) => call('tasks.mend', { id }),
  },
  'allow-check': {
    label: 'Check unconfined',
    hint: 'Run this project’s check outside the sandbox from now on. It runs the agent’s code with all your rights',
    run: allowCheck,
  },
  review: { label: 'Read the review', run: ({ sessionId }) => openView({ type: 'review', sessionId }) },
  land: {
    label: 'Land',
    icon: GitMerge,
    variant: 'primary',
    // A task that began on a detached head has yet to be given a branch.
    run: (task) => (task.target === null ? openLand(task) : land([task])),
  },
  commit: { label: 'Commit…', run: ({ sessionId }) => openCommit(sessionId) },
  stop: { label: 'Cancel', variant: 'ghost', hint: 'Do not land it', run: ({ id }) => call('tasks.stop', { id }) },
  unpark: { label: 'Stop waiting', variant: 'ghost', run: ({ sessionId }) => call('sessions.stop', { sessionId }) },
  undo: { label: 'Undo', variant: 'ghost', hint: 'Take the work out again. The task is then ready', run: undo },
  reopen: {
    label: 'Continue',
    variant: 'ghost',
    hint: 'Bring the worktree back, with its work',
    run: (task) => reopen(task),
  },
} satisfies Record<Exclude<NextAction, 'none'> | 'stop' | 'unpark' | 'undo' | 'reopen', Step>

/** The one thing to offer for a task. */
export function nextStep({ next, state, landed }: Task): Step | undefined {
  if (next !== 'none') return steps[next]
  if (state === 'landing') return steps.stop
  if (state === 'waiting') return steps.unpark
  if (state === 'kept' || landed?.undoable) return steps.undo
  return state === 'discarded' ? steps.reopen : undefined
}
