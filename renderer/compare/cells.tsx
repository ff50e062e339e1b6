import type { ReactNode } from 'react'
import { isRunning, openSession, SessionStatus } from '../app/index.ts'
import { KeepButton, totalOf } from '../changes/index.ts'
import { AnsiText } from '../code/index.ts'
import { Markdown } from '../markdown/index.ts'
import {
  AgentMark,
  attempt,
  Badge,
  Banner,
  Button,
  cx,
  DiffStat,
  formatCost,
  formatDuration,
  formatTokens,
  plural,
  Spinner,
} from '../ui/index.ts'
import { ContinueButton, discardWork, WorktreeBadge } from '../worktrees/index.ts'
import styles from './compare.module.css'
import { useRunName } from './run-name.ts'
import type { Run } from './use-runs.ts'

const quiet = (text: string): ReactNode => <span className={styles.quiet}>{text}</span>

export function RunHeading({ run: { session, model, state } }: { readonly run: Run }): ReactNode {
  const worktree = state?.worktree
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
          {useRunName(session)}
        </button>
        <span className={cx('truncate', styles.quiet, styles.model)} data-tooltip={model}>
          {model}
        </span>
        <SessionStatus session={session} />
      </div>
      {worktree && (
        <div className={cx(styles.line, styles.wrap)}>
          {worktree.outcome !== 'kept' && <KeepButton session={session} />}
          {worktree.phase === 'closed' ? (
            <ContinueButton sessionId={session.id} />
          ) : (
            <Button size="small" variant="ghost" onClick={() => attempt(() => discardWork([session.id]))}>
              Discard
            </Button>
          )}
          <WorktreeBadge worktree={worktree} />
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

function check({ state }: Run): ReactNode {
  const { command, output, exitCode, duration = 0 } = state?.worktree?.check ?? {}
  if (output === undefined) return undefined
  return (
    <details className={styles.details} open={exitCode !== 0}>
      <summary data-tooltip={command}>
        {exitCode === undefined ? (
          <Spinner label="Running" />
        ) : (
          <>
            <Badge tone={exitCode === 0 ? 'success' : 'danger'}>
              {exitCode === 0 ? 'Passed' : `Failed with status ${exitCode}`}
            </Badge>{' '}
            {quiet(formatDuration(duration))}
          </>
        )}
      </summary>
      {output ? <AnsiText text={output} maxHeight={140} fromEnd /> : quiet('No output')}
    </details>
  )
}

function changed({ changes, problem, state }: Run): ReactNode {
  if (problem ?? state?.off) return quiet(problem ?? state?.off ?? '')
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
