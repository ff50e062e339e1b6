import type { ReactNode } from 'react'
import { isFinished } from '../../common/tasks.ts'
import { useRunName } from '../agents/index.ts'
import { isRunning, openSession, SessionStatus } from '../app/index.ts'
import { totalOf } from '../changes/index.ts'
import { Markdown } from '../markdown/index.ts'
import {
  canLand,
  CheckOutput,
  CheckResult,
  nextStep,
  StatusLabel,
  StepButton,
  steps,
  TaskMenu,
} from '../tasks/index.ts'
import {
  AgentMark,
  Banner,
  cx,
  DiffStat,
  formatCost,
  formatDuration,
  formatTokens,
  plural,
  Spinner,
} from '../ui/index.ts'
import styles from './compare.module.css'
import type { Run } from './use-runs.ts'

const quiet = (text: string): ReactNode => <span className={styles.quiet}>{text}</span>

export function RunHeading({ run: { session, model, task } }: { readonly run: Run }): ReactNode {
  const name = useRunName(session)
  const step = task && (isFinished(task) || task.state === 'landing' ? nextStep(task) : steps.land)
  return (
    <div className={styles.stack}>
      <div className={styles.line}>
        <AgentMark agent={session.agent} size={18} />
        <button
          type="button"
          className={cx('truncate', styles.name)}
          data-tooltip="Open the session"
          onClick={() => openSession(session.id)}
        >
          {name}
        </button>
        <span className={cx('truncate', styles.quiet, styles.model)} data-tooltip={model}>
          {model}
        </span>
        <SessionStatus session={session} />
      </div>
      {task?.worktree && (
        <div className={cx(styles.line, styles.wrap, styles.quiet)}>
          {step && <StepButton task={task} step={step} disabled={step === steps.land && !canLand(task)} />}
          <TaskMenu task={task} />
          <StatusLabel task={task} />
        </div>
      )}
    </div>
  )
}

function answer({ answer: text, failure, session }: Run): ReactNode {
  if (isRunning(session)) return quiet(session.activity === 'waiting' ? 'Waiting for you' : 'Still working')
  if (failure) return <Banner tone="danger">{failure}</Banner>
  if (!text) return quiet('No answer')
  return (
    <div className={styles.answer} role="group" aria-label="Answer" tabIndex={0}>
      <Markdown text={text} />
    </div>
  )
}

function approvals({ approvals: { byUser, byPolicy, rejected } }: Run): ReactNode {
  const counts = { 'by you': byUser, 'by the policy': byPolicy, rejected }
  const said = Object.entries(counts).flatMap(([label, count]) => (count > 0 ? `${count} ${label}` : []))
  return said.join(', ') || quiet('None')
}

function check({ task }: Run): ReactNode {
  if (!task?.check) return undefined
  return (
    <div className={styles.stack}>
      <div className={styles.result}>
        <CheckResult check={task.check} />
      </div>
      {task.check.status === 'failed' && <CheckOutput check={task.check} maxHeight={140} />}
    </div>
  )
}

function changed({ changes, problem }: Run): ReactNode {
  if (problem) return quiet(problem)
  if (!changes) return <Spinner label="Loading" />
  return (
    <div className={styles.line}>
      {plural(changes.files.length, 'file')} <DiffStat {...totalOf(changes)} />
    </div>
  )
}

/** The rows of a comparison above its diffs. A row is left out while no run has a value for it. */
export const measures: Readonly<Record<string, (run: Run) => ReactNode>> = {
  Answer: answer,
  Time: ({ duration, turns }) => (
    <>
      {formatDuration(duration)} {turns > 1 && quiet(`in ${turns} turns`)}
    </>
  ),
  Tokens: ({ tokens }) => (tokens === undefined ? undefined : formatTokens(tokens)),
  Cost: ({ cost }) => cost && formatCost(cost),
  Approvals: approvals,
  Check: check,
  Changed: changed,
}
