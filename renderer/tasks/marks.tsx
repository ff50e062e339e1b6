import { CircleCheck, CircleX, History, ShieldAlert } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import type { Task, TaskCheck } from '../../common/tasks.ts'
import { useSessionStore } from '../app/index.ts'
import { AnsiText } from '../code/index.ts'
import { Button, cx, formatDuration, formatTime, Popover } from '../ui/index.ts'
import { type Status, statusOf } from './status.ts'
import styles from './tasks.module.css'

function useStatus(task: Task): Status {
  return statusOf(
    task,
    useSessionStore(({ byId }) => byId.get(task.sessionId)?.outcome),
  )
}

/** Still, since many tasks may be under way at once. */
const UnderWay = (): ReactNode => <span className={styles.underWay} />

const StatusIcon = ({ icon: Icon }: Pick<Status, 'icon'>): ReactNode => (Icon ? <Icon size={13} /> : <UnderWay />)

export function StatusLabel({ task }: { readonly task: Task }): ReactNode {
  const { label, tone, icon } = useStatus(task)
  return (
    <span className={styles.status} data-tone={tone}>
      <StatusIcon icon={icon} />
      <span className="truncate">{label}</span>
    </span>
  )
}

/** For the sidebar, where there is room for the icon alone. */
export function StatusMark({ task }: { readonly task: Task }): ReactNode {
  const { label, tone, icon } = useStatus(task)
  return (
    <span
      className={cx(styles.status, styles.mark)}
      role="img"
      aria-label={label}
      data-tooltip={label}
      data-tone={tone}
    >
      <StatusIcon icon={icon} />
    </span>
  )
}

const results: Record<TaskCheck['status'], Status> = {
  running: { label: 'Running', tone: 'accent' },
  passed: { label: 'Passed', tone: 'success', icon: CircleCheck },
  failed: { label: 'Failed', tone: 'danger', icon: CircleX },
  refused: { label: 'Refused', tone: 'danger', icon: ShieldAlert },
  stale: { label: 'Stale', tone: 'neutral', icon: History },
}

function summaryOf({ status, exitCode, duration = 0, at }: TaskCheck): string {
  if (status === 'running') return 'is running.'
  const result = exitCode === 0 ? 'passed' : `failed with status ${exitCode}`
  const since = status === 'stale' ? ' The files have changed since.' : ''
  return `${result} at ${formatTime(at)}, after ${formatDuration(duration)}.${since}`
}

export const CheckOutput = ({
  check,
  maxHeight,
}: {
  readonly check: TaskCheck
  readonly maxHeight: number
}): ReactNode => check.output && <AnsiText text={check.output} maxHeight={maxHeight} fromEnd />

/** The result of a check, which opens to its output. It is `named` where no heading says what it is. */
export function CheckResult({ check, named }: { readonly check: TaskCheck; readonly named?: boolean }): ReactNode {
  const { label, tone, icon } = results[check.status]
  // The pop-up is made at the first click, since one for each row would slow a long list down.
  const [open, setOpen] = useState<boolean>()
  const button = (
    <Button
      size="small"
      variant="ghost"
      aria-label={`Check: ${label}`}
      onClick={open === undefined ? () => setOpen(true) : undefined}
    >
      <span className={styles.status} data-tone={tone}>
        <StatusIcon icon={icon} />
        {named ? `Check: ${label.toLowerCase()}` : label}
      </span>
    </Button>
  )
  if (open === undefined) return button
  return (
    <Popover label="The check’s output" trigger={button} open={open} onOpenChange={setOpen}>
      <div className={cx(styles.stack, styles.output)}>
        <p>
          <code>{check.command}</code> {summaryOf(check)}
        </p>
        <CheckOutput check={check} maxHeight={280} />
      </div>
    </Popover>
  )
}
