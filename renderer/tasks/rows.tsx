import { Columns3, GitMergeConflict } from 'lucide-react'
import { type CSSProperties, memo, type MouseEvent, type ReactNode, useEffect, useState } from 'react'
import { isFinished, type Task } from '../../common/tasks.ts'
import { useAgentName, useRunName } from '../agents/index.ts'
import { openSession, openView, SessionStatus, sessionTitle, useSession, useTaskStore } from '../app/index.ts'
import { RunningCommands } from '../terminal/index.ts'
import {
  AgentMark,
  attempt,
  baseName,
  Button,
  Checkbox,
  cx,
  DiffStat,
  formatAge,
  formatCost,
  plural,
} from '../ui/index.ts'
import { discard } from './actions.tsx'
import { canLand } from './arrange.ts'
import { CheckResult, StatusLabel } from './marks.tsx'
import { nextStep } from './next-step.ts'
import styles from './overview.module.css'
import { StepButton } from './StepButton.tsx'
import { TaskMenu } from './TaskMenu.tsx'

const indented = (depth: number): CSSProperties => ({ '--depth': depth }) as CSSProperties

function Age({ at }: { readonly at: number }): ReactNode {
  const [now, setNow] = useState(Date.now)
  useEffect(() => {
    const timer = setInterval(() => setNow(Date.now()), 60_000)
    return () => clearInterval(timer)
  }, [])
  return formatAge(at, now)
}

function SessionLink({ sessionId, children }: { readonly sessionId: string; readonly children: ReactNode }): ReactNode {
  function open(event: MouseEvent): void {
    event.preventDefault()
    openSession(sessionId, event.metaKey || event.ctrlKey ? { split: 'right' } : {})
  }
  return (
    <a href={`#/session/${sessionId}`} className={cx('truncate', styles.title)} draggable={false} onClick={open}>
      {children}
    </a>
  )
}

function Conflicts({
  task: { conflictsWith, targetConflicts, target, group, parent },
}: {
  readonly task: Task
}): ReactNode {
  const names = useTaskStore(({ byId }) =>
    conflictsWith
      .flatMap((id) => byId.get(id) ?? [])
      // The runs of a fan-out are alternatives, and expected to.
      .filter((other) => (group === undefined || other.group !== group) && other.id !== parent)
      .map((other) => `“${sessionTitle(other)}”`)
      .join(', '),
  )
  const all = [targetConflicts.length > 0 && target, names].filter(Boolean).join(' and ')
  return (
    all && (
      <div
        className={styles.remark}
        data-tone="warning"
        data-tooltip="When it lands, its agent is asked to resolve that"
      >
        <GitMergeConflict size={12} />
        <span className="truncate">conflicts with {all}</span>
      </div>
    )
  )
}

interface TaskRowProps {
  readonly task: Task
  readonly depth: number
  /** It stands under its fan-out, which has the title. */
  readonly isRun: boolean
  readonly namesProject: boolean
  readonly selected: boolean
  readonly onSelect: (id: string, selected: boolean) => void
}

export const TaskRow = memo(function TaskRow({ task, depth, isRun, namesProject, selected, onSelect }: TaskRowProps) {
  const { id, sessionId, agent, files, added, removed, problem } = task
  const agentName = useRunName({ id: sessionId, agent, group: task.group })
  const title = isRun ? agentName : sessionTitle(task)
  const step = nextStep(task)
  const finished = isFinished(task)
  const facts = [!isRun && agentName, depth === 0 && namesProject && baseName(task.project)].filter(Boolean)
  return (
    <tr
      className={styles.row}
      data-task={id}
      data-finished={finished || undefined}
      data-selected={selected || undefined}
    >
      <td className={styles.select}>
        {canLand(task) && (
          <Checkbox hideLabel label={`Select ${title}`} checked={selected} onChange={(on) => onSelect(id, on)} />
        )}
      </td>
      <th scope="row">
        <div className={styles.about} style={indented(depth)}>
          <AgentMark agent={agent} size={20} />
          <div>
            <SessionLink sessionId={sessionId}>{title}</SessionLink>
            <div className={styles.facts}>
              <StatusLabel task={task} />
              <span className="truncate">
                {facts.map((fact) => `${fact} · `)}
                <Age at={task.landed?.at ?? task.updatedAt} />
              </span>
            </div>
            {problem && task.state === 'ready' && <p className={styles.problem}>{problem.message}</p>}
            {!finished && task.state !== 'landing' && <Conflicts task={task} />}
            <RunningCommands sessionId={sessionId} />
          </div>
        </div>
      </th>
      <td className={styles.lines}>
        {files > 0 && (
          <Button
            size="small"
            variant="ghost"
            data-tooltip={`Review ${plural(files, 'file')}`}
            onClick={() => openView({ type: 'review', sessionId })}
          >
            <span className="visually-hidden">Review</span>
            {added + removed > 0 ? <DiffStat {...{ added, removed }} /> : plural(files, 'file')}
          </Button>
        )}
      </td>
      <td className={styles.check}>
        {task.check ? <CheckResult check={task.check} /> : task.state === 'ready' && files > 0 && <span>No check</span>}
      </td>
      <td className={styles.cost}>{task.cost && formatCost(task.cost)}</td>
      <td className={styles.next}>
        <div>
          {step && <StepButton task={task} step={step} plain={task.next === 'land'} />}
          <TaskMenu task={task} />
        </div>
      </td>
    </tr>
  )
})

/** A session that reviews the task above it. */
export function ReviewRow({ sessionId, depth }: { readonly sessionId: string; readonly depth: number }): ReactNode {
  const session = useSession(sessionId)
  const agentName = useAgentName(session?.agent ?? '')
  if (!session) return null
  return (
    <tr className={cx(styles.row, styles.minor)}>
      <td />
      <th scope="row" colSpan={5}>
        <div className={styles.about} style={indented(depth)}>
          <AgentMark agent={session.agent} />
          <SessionLink sessionId={sessionId}>Review by {agentName}</SessionLink>
          <SessionStatus session={session} />
        </div>
      </th>
    </tr>
  )
}

/** The heading of a fan-out's runs. */
export function FanOutRow({ group, runs }: { readonly group: string; readonly runs: readonly Task[] }): ReactNode {
  const [first] = runs
  const rest = runs.filter((run) => run.worktree && !isFinished(run))
  const chosen = runs.some(({ state }) => state === 'landed' || state === 'kept')
  return (
    <tr className={styles.row}>
      <td />
      <th scope="row" colSpan={4}>
        <div className={styles.about}>
          <Columns3 size={16} className={styles.fanOut} />
          <div>
            <span className={cx('truncate', styles.title)}>{sessionTitle(first)}</span>
            <div className={styles.facts}>
              {plural(runs.length, 'run')} · {baseName(first?.project ?? '')}
            </div>
          </div>
        </div>
      </th>
      <td className={styles.next}>
        <div className={styles.noMenu}>
          {chosen && rest.length > 0 ? (
            <Button size="small" onClick={() => attempt(() => discard(rest))}>
              Discard the rest
            </Button>
          ) : (
            <Button size="small" onClick={() => openView({ type: 'compare', group })}>
              Compare
            </Button>
          )}
        </div>
      </td>
    </tr>
  )
}
