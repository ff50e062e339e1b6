import type { ReactNode } from 'react'
import type { Conflict } from '../../common/workspace.ts'
import { CodeBlock } from '../code/index.ts'
import { attempt, Button, Dialog, plural } from '../ui/index.ts'
import styles from './tasks.module.css'

interface ConflictDialogProps {
  readonly conflicts: readonly Conflict[]
  readonly onResolve: (who: 'agent' | 'user') => Promise<void>
  readonly onClose: () => void
}

const SHOWN = 50

/** Why Keep applied nothing, and the two ways on. */
export default function ConflictDialog({ conflicts, onResolve, onClose }: ConflictDialogProps): ReactNode {
  const resolveBy = (who: 'agent' | 'user') => (): void => {
    onClose()
    attempt(() => onResolve(who))
  }
  return (
    <Dialog
      size="large"
      title={`${plural(conflicts.length, 'file conflicts', 'files conflict')} with your folder`}
      description="Nothing was applied. To resolve it, both sides are put into the task’s worktree between conflict markers. Your folder stays as it is until then."
      onClose={onClose}
      footer={
        <>
          <Button onClick={onClose}>Cancel</Button>
          <Button onClick={resolveBy('user')}>Resolve it myself</Button>
          <Button variant="primary" onClick={resolveBy('agent')}>
            Have the agent resolve it
          </Button>
        </>
      }
    >
      {conflicts.slice(0, SHOWN).map(({ path, reason, excerpt }) => (
        <div key={path} className={styles.stack}>
          <p>
            <strong>{path}</strong> <span className={styles.quiet}>{reason}</span>
          </p>
          {excerpt && <CodeBlock code={excerpt} maxHeight={220} />}
        </div>
      ))}
    </Dialog>
  )
}
