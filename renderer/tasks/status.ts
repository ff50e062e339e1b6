import {
  Check,
  CircleAlert,
  CircleDashed,
  CircleSlash,
  CircleX,
  Clock,
  GitMerge,
  GitMergeConflict,
  GitPullRequestArrow,
  Hand,
  type LucideIcon,
  MessageSquare,
  Pencil,
  Upload,
} from 'lucide-react'
import type { LandingStep, NextAction, Task } from '../../common/tasks.ts'
import { formatDateTime, formatTime, plural, type Tone } from '../ui/index.ts'

/** Where a task stands, in a few words. One that is under way has no icon. */
export interface Status {
  readonly label: string
  readonly tone: Tone
  readonly icon?: LucideIcon
}

const steps: Record<LandingStep, string> = {
  draft: 'Landing: the agent writes the message',
  queued: 'Waiting to land',
  commit: 'Landing: committing',
  update: 'Landing: updating',
  resolve: 'Landing: the agent resolves a conflict',
  check: 'Landing: checking',
  mend: 'Landing: the agent mends the check',
  move: 'Landing',
  'clean-up': 'Landing',
}

const when = (at: number): string =>
  new Date(at).toDateString() === new Date().toDateString() ? formatTime(at) : formatDateTime(at)

function parked({ waiting }: Task): Status {
  const cause = waiting?.reason === 'limit' ? 'Usage limit' : 'No network'
  return { label: waiting?.until ? `${cause}, goes on at ${when(waiting.until)}` : cause, tone: 'neutral', icon: Clock }
}

function underWay({ landing, worktree, check, inReview }: Task): Status {
  if (landing) return { label: steps[landing], tone: 'accent' }
  if (worktree?.phase === 'preparing') return { label: 'Setting up', tone: 'accent' }
  return { label: check?.status === 'running' ? 'Checking' : inReview ? 'In review' : 'Working', tone: 'accent' }
}

const trouble = (label: string, icon = CircleAlert): Status => ({ label, tone: 'danger', icon })

function stopped({ worktree, files }: Task, outcome?: string): Status {
  if (worktree?.phase === 'failed') return trouble('Set-up failed')
  if (worktree?.phase === 'preparing') return { label: 'Setting up', tone: 'accent' }
  if (worktree?.outcome === 'pushed') return { label: 'Pushed', tone: 'success', icon: Upload }
  if (outcome === 'error') return trouble('The agent failed')
  if (outcome === 'interrupted') return { label: 'Interrupted', tone: 'warning', icon: CircleAlert }
  return { label: files > 0 ? 'Stopped' : 'No changes', tone: 'neutral', icon: CircleDashed }
}

const atRest: Record<NextAction, (task: Task, outcome?: string) => Status> = {
  answer: () => ({ label: 'Waiting for you', tone: 'warning', icon: Hand }),
  open: stopped,
  none: stopped,
  locate: () => trouble('The project has moved'),
  resolve: ({ unresolved }) => trouble(`Conflict in ${plural(unresolved.length, 'file')}`, GitMergeConflict),
  mend: () => trouble('Check failed', CircleX),
  'allow-check': () => trouble('The sandbox refused the check'),
  review: ({ findings }) => ({ label: plural(findings, 'review comment'), tone: 'warning', icon: MessageSquare }),
  land: ({ problem }) =>
    problem ? trouble('Needs a look') : { label: 'Ready', tone: 'accent', icon: GitPullRequestArrow },
  commit: () => ({ label: 'Not committed', tone: 'neutral', icon: Pencil }),
}

/** `outcome` is how its session's last turn ended. */
export function statusOf(task: Task, outcome?: string): Status {
  switch (task.state) {
    case 'landed':
      return { label: task.worktree ? 'Landed' : 'Committed', tone: 'success', icon: GitMerge }
    case 'kept':
      return { label: 'Kept', tone: 'success', icon: Check }
    case 'discarded':
      return { label: 'Discarded', tone: 'neutral', icon: CircleSlash }
    case 'working':
    case 'landing':
      return task.next === 'answer' ? atRest.answer(task) : underWay(task)
    default:
      return task.waiting && task.waiting.reason !== 'answer' ? parked(task) : atRest[task.next](task, outcome)
  }
}
