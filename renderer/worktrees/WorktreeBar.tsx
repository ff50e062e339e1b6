import { Ellipsis, FolderOpen, GitBranch, SquareTerminal, Trash2 } from 'lucide-react'
import type { ReactNode } from 'react'
import type { SessionSummary } from '../../common/sessions.ts'
import type { WorktreeState } from '../../common/workspace.ts'
import { shortPath } from '../app/index.ts'
import { AnsiText } from '../code/index.ts'
import { connectAgent } from '../composer/index.ts'
import { call, useFeed } from '../connection/index.ts'
import {
  attempt,
  Badge,
  Banner,
  Button,
  cx,
  IconButton,
  Menu,
  Spinner,
  toastError,
  type Tone,
  useSubmit,
} from '../ui/index.ts'
import { discardWork, reopenWorktree } from './actions.ts'
import styles from './worktrees.module.css'

const outcomes: Record<NonNullable<WorktreeState['outcome']>, { label: string; tone: Tone }> = {
  kept: { label: 'Kept', tone: 'success' },
  pushed: { label: 'Pushed', tone: 'success' },
  discarded: { label: 'Discarded', tone: 'neutral' },
}

export function WorktreeBadge({ worktree: { phase, outcome } }: { readonly worktree: WorktreeState }): ReactNode {
  if (outcome) return <Badge tone={outcomes[outcome].tone}>{outcomes[outcome].label}</Badge>
  if (phase === 'failed') return <Badge tone="danger">Set-up failed</Badge>
  return phase !== 'open' && <Badge>{phase === 'closed' ? 'Cleaned up' : 'Setting up'}</Badge>
}

export function ContinueButton({ sessionId }: { readonly sessionId: string }): ReactNode {
  const { busy, submit } = useSubmit(() => reopenWorktree(sessionId), toastError)
  return (
    <Button size="small" busy={busy} data-tooltip="Bring the worktree back, with its work" onClick={submit}>
      Continue
    </Button>
  )
}

function SetUp({
  sessionId,
  worktree: { phase, setup },
}: {
  readonly sessionId: string
  readonly worktree: WorktreeState
}): ReactNode {
  const failed = phase === 'failed'
  if (!failed && (phase !== 'preparing' || !setup)) return null
  const again = (skip: boolean) => () =>
    attempt(() => reopenWorktree(sessionId, skip).then(() => connectAgent(sessionId)))
  return (
    <div className={styles.setup}>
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
    </div>
  )
}

/** The strip above a session that has a worktree or belongs to a fan-out. */
export function WorktreeBar({
  session,
  children,
}: {
  readonly session: SessionSummary
  readonly children?: ReactNode
}): ReactNode {
  const { id: sessionId, cwd } = session
  const worktree = useFeed('workspace.watch', session.worktree && { sessionId }).value?.worktree
  if (!session.worktree && !children) return null
  const disabled = worktree?.phase === 'closed'
  const leftovers = worktree?.leftovers
  return (
    <>
      <div className={styles.bar}>
        {session.worktree && <GitBranch size={14} data-tooltip={(worktree ?? session.worktree).branch} />}
        <span className={cx('truncate', styles.branch)} data-tooltip={shortPath(cwd)}>
          {(worktree ?? session.worktree)?.branch ?? 'Shares the folder'}
        </span>
        {worktree && <WorktreeBadge worktree={worktree} />}
        <span className={styles.gap} />
        {disabled && <ContinueButton sessionId={sessionId} />}
        {children}
        {worktree && (
          <Menu
            trigger={<IconButton size="small" icon={Ellipsis} label="Worktree actions" />}
            items={[
              {
                label: 'Open in the editor',
                icon: FolderOpen,
                disabled,
                run: () => call('host.openInEditor', { path: cwd }),
              },
              {
                label: 'Open in a terminal',
                icon: SquareTerminal,
                disabled,
                run: () => call('host.openTerminal', { folder: cwd }),
              },
              leftovers !== undefined && {
                label: 'Open the ignored files that it left',
                icon: FolderOpen,
                run: () => call('host.openInEditor', { path: leftovers }),
              },
              'separator',
              { label: 'Discard', icon: Trash2, disabled, run: () => discardWork([sessionId]) },
            ]}
          />
        )}
      </div>
      {worktree && <SetUp sessionId={sessionId} worktree={worktree} />}
    </>
  )
}
