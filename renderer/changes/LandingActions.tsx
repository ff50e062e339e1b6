import { Check } from 'lucide-react'
import type { ReactNode } from 'react'
import type { SessionSummary } from '../../common/sessions.ts'
import type { WorktreeState } from '../../common/workspace.ts'
import { isRunning } from '../app/index.ts'
import { openHandOff } from '../handoff/index.ts'
import { Button, toastError, useSubmit } from '../ui/index.ts'
import styles from './changes.module.css'
import { openCommit, openPush } from './dialogs.tsx'
import { keepWork } from './keep-work.tsx'

export function KeepButton({
  session,
  onKept,
}: {
  readonly session: SessionSummary
  readonly onKept?: () => void
}): ReactNode {
  const { busy, submit } = useSubmit(async () => (await keepWork(session.id)) && onKept?.(), toastError)
  return (
    <Button
      size="small"
      variant="primary"
      icon={Check}
      busy={busy}
      disabled={isRunning(session)}
      data-tooltip="Apply these changes to your folder"
      onClick={submit}
    >
      Keep
    </Button>
  )
}

export function LandingActions({
  session,
  worktree,
}: {
  readonly session: SessionSummary
  readonly worktree?: WorktreeState
}): ReactNode {
  return (
    <>
      {worktree && <KeepButton session={session} />}
      <Button
        size="small"

        disabled={isRunning(session)}
        onClick={() => openCommit(session.id)}
      >
        Commit…
      </Button>
      <Button size="small" className={styles.aside} onClick={() => openPush(session.id)}>
        Push…
      </Button>
      <Button
        size="small"
        variant="ghost"

        data-tooltip="Ask another agent to review these changes"
        onClick={() => openHandOff({ sessionId: session.id, purpose: 'review' })}
      >
        Review…
      </Button>
    </>
  )
}
