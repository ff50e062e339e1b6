import { Clock } from 'lucide-react'
import type { ReactNode } from 'react'
import type { Task } from '../../common/tasks.ts'
import type { CommandRun } from '../../common/workspace.ts'
import { shortPath } from '../app/index.ts'
import { AnsiText } from '../code/index.ts'
import { clearFailure, connectAgent } from '../composer/index.ts'
import { attempt, Banner, Button, Spinner } from '../ui/index.ts'
import { reopen } from './actions.tsx'
import { CheckOutput } from './marks.tsx'
import { type Step, steps } from './next-step.ts'
import { statusOf } from './status.ts'
import { StepButton } from './StepButton.tsx'
import styles from './tasks.module.css'

function SetUp({ task, setup }: { readonly task: Task; readonly setup?: CommandRun }): ReactNode {
  const failed = task.worktree?.phase === 'failed'
  const { sessionId } = task
  async function goOn(skip: boolean): Promise<void> {
    clearFailure(sessionId)
    await reopen(task, skip)
    connectAgent(sessionId)
  }
  const again = (skip: boolean) => () => attempt(() => goOn(skip))
  return (
    <>
      <Banner
        tone={failed ? 'danger' : 'neutral'}
        actions={
          <>
            {failed ? (
              <Button size="small" onClick={again(false)}>
                Try again
              </Button>
            ) : (
              <Spinner />
            )}
            <Button size="small" onClick={again(true)}>
              Skip set-up
            </Button>
          </>
        }
      >
        {setup ? <code>{setup.command}</code> : 'The set-up'} {failed ? 'failed' : 'is running'}
        {setup?.exitCode ? ` with status ${setup.exitCode}.` : '.'}
      </Banner>
      {setup?.output && <AnsiText text={setup.output} maxHeight={120} fromEnd />}
    </>
  )
}

function Trouble({
  task,
  step,
  children,
}: {
  readonly task: Task
  readonly step?: Step
  readonly children: ReactNode
}): ReactNode {
  return (
    <Banner tone="danger" className={styles.verbatim} actions={step && <StepButton task={task} step={step} />}>
      {children}
    </Banner>
  )
}

function noticeOf(task: Task): ReactNode {
  const { next, worktree, check, problem, waiting } = task
  if (next === 'locate') {
    return (
      <Trouble task={task} step={steps.locate}>
        The project is no longer at {shortPath(task.project)}.
      </Trouble>
    )
  }
  if (worktree?.phase === 'failed' || (worktree?.phase === 'preparing' && worktree.setup)) {
    return <SetUp task={task} setup={worktree.setup} />
  }
  if (waiting && waiting.reason !== 'answer') {
    return (
      <Banner icon={Clock} actions={<StepButton task={task} step={steps.unpark} />}>
        {statusOf(task).label}. Weft will tell the agent to go on.
      </Banner>
    )
  }
  if (next === 'resolve') {
    return (
      <Trouble task={task} step={steps.resolve}>
        Conflict markers are in {task.unresolved.join(', ')}. The agent can resolve them, or you can.
      </Trouble>
    )
  }
  if (check && (next === 'mend' || next === 'allow-check')) {
    return (
      <>
        <Trouble task={task} step={steps[next]}>
          <code>{check.command}</code>{' '}
          {next === 'mend' ? `failed with status ${check.exitCode}.` : 'was refused by the sandbox.'}
        </Trouble>
        <CheckOutput check={check} maxHeight={100} />
      </>
    )
  }
  return task.state === 'ready' && problem && <Trouble task={task}>{problem.message}</Trouble>
}

/** What keeps a task from going on, with the way out. */
export function TaskNotice({ task }: { readonly task: Task }): ReactNode {
  const notice = noticeOf(task)
  return notice && <div className={styles.notice}>{notice}</div>
}
