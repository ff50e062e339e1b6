import { FlaskConical, Folder, GitBranch, Pencil, RefreshCw } from 'lucide-react'
import type { ReactNode } from 'react'
import { isFinished, type Task } from '../../common/tasks.ts'
import { isBusy, shortPath, toggleSidePanel, useNavigation, usePane, useTask } from '../app/index.ts'
import { call } from '../connection/index.ts'
import { Button, cx, DiffStat, IconButton, plural } from '../ui/index.ts'
import { runCheck, update } from './actions.tsx'
import { canLand } from './arrange.ts'
import { openLand } from './dialogs.tsx'
import { CheckResult, StatusLabel } from './marks.tsx'
import { nextStep, type Step, steps } from './next-step.ts'
import { StepButton } from './StepButton.tsx'
import { TaskMenu } from './TaskMenu.tsx'
import { TaskNotice } from './TaskNotice.tsx'
import styles from './tasks.module.css'

const check: Step = { label: 'Run check', icon: FlaskConical, variant: 'ghost', run: (task) => runCheck([task]) }
const stopCheck: Step = { label: 'Stop check', variant: 'ghost', run: ({ id }) => call('tasks.stop', { id }) }
const catchUp: Step = {
  label: 'Update',
  icon: RefreshCw,
  variant: 'ghost',
  hint: 'Commit the work, and bring in the new commits of the branch that it lands on',
  run: update,
}

function Controls({ task }: { readonly task: Task }): ReactNode {
  if (isFinished(task) || task.state === 'landing') {
    const step = task.state === 'landing' ? steps.stop : nextStep(task)
    return step && <StepButton task={task} step={step} />
  }
  const checking = task.check?.status === 'running'
  return (
    <>
      {task.worktree && task.behind > 0 && (
        <span className={styles.whenWide}>
          <StepButton task={task} step={catchUp} disabled={isBusy(task)} />
        </span>
      )}
      <StepButton task={task} step={checking ? stopCheck : check} disabled={isBusy(task) && !checking} />
      {task.worktree ? (
        <span className={styles.splitButton}>
          <StepButton task={task} step={steps.land} disabled={!canLand(task)} />
          <IconButton
            size="small"
            variant="primary"
            icon={Pencil}
            label="Edit the message first"
            disabled={!canLand(task)}
            onClick={() => openLand(task)}
          />
        </span>
      ) : (
        <StepButton task={task} step={steps.commit} disabled={isBusy(task)} />
      )}
    </>
  )
}

interface TaskBarProps {
  readonly sessionId: string
  /** Further actions, such as those of a fan-out. */
  readonly children?: ReactNode
}

/** The strip above a session: where its task's work is, how that stands, and how to finish it. */
export function TaskBar({ sessionId, children }: TaskBarProps): ReactNode {
  const task = useTask(sessionId)
  const fillsWindow = useNavigation(({ view }) => view?.type === 'review')
  const showsChanges = usePane(sessionId, 'side') === 'changes'
  if (!task) return null
  const { worktree, target, files, added, removed } = task
  // A conversation that changes nothing has no use for it.
  if (!worktree && files === 0 && !children && !task.landed && task.next !== 'locate') return <TaskNotice task={task} />
  const Place = worktree ? GitBranch : Folder
  return (
    <div className={styles.taskBar} role="group" aria-label="Task">
      <div className={styles.bar}>
        <Place size={14} className={styles.whenWide} />
        <span
          className={cx('truncate', styles.place, styles.whenWide)}
          data-tooltip={shortPath(worktree?.root ?? task.project)}
        >
          {worktree ? [task.branch ?? worktree.branch, target].filter(Boolean).join(' → ') : 'In your folder'}
        </span>
        {task.next !== 'mend' && task.next !== 'allow-check' && <StatusLabel task={task} />}
        {files > 0 && !fillsWindow && (
          <Button
            size="small"
            variant="ghost"
            aria-pressed={showsChanges}
            data-tooltip="Show the changes"
            onClick={() => toggleSidePanel(sessionId, 'changes')}
          >
            {added + removed > 0 ? <DiffStat {...{ added, removed }} /> : plural(files, 'file')}
          </Button>
        )}
        {task.check && <CheckResult named check={task.check} />}
        <div className={styles.controls}>
          {children}
          {task.findings > 0 && !fillsWindow && !showsChanges && <StepButton task={task} step={steps.review} />}
          <Controls task={task} />
          <TaskMenu task={task} fromReview={task.reviews.includes(sessionId)} />
        </div>
      </div>
      <TaskNotice task={task} />
    </div>
  )
}
