import type { ReactNode } from 'react'
import type { Conflict } from '../../common/workspace.ts'
import { addToDraft, getSession, loadDraft, openSession } from '../app/index.ts'
import { CodeBlock } from '../code/index.ts'
import { attempt, Button, Dialog, plural } from '../ui/index.ts'
import styles from './changes.module.css'

interface ConflictDialogProps {
  readonly sessionId: string
  readonly conflicts: readonly Conflict[]
  readonly onClose: () => void
}

const SHOWN = 50

export default function ConflictDialog({ sessionId, conflicts, onClose }: ConflictDialogProps): ReactNode {
  const shown = conflicts.slice(0, SHOWN)

  async function tellAgent(): Promise<void> {
    const each = shown.map(({ path, reason, excerpt = '' }) => `${path}: ${reason}\n${excerpt}`.trim())
    const opening = `Your changes clash with my own in ${getSession(sessionId)?.project}. For each clash, put my version of those lines in your copy, and tell me what is left to add.`
    onClose()
    openSession(sessionId)
    await loadDraft(sessionId)
    addToDraft(sessionId, [opening, ...each].join('\n\n'))
  }

  return (
    <Dialog
      size="large"
      title={`${plural(conflicts.length, 'file conflicts', 'files conflict')} with your folder`}
      description="Nothing was applied. Make the clashing lines agree on either side and keep again, or commit the work to its branch and merge it with git."
      onClose={onClose}
      footer={
        <>
          <Button onClick={() => attempt(tellAgent)}>Tell the agent…</Button>
          <Button variant="primary" onClick={onClose}>
            OK
          </Button>
        </>
      }
    >
      {shown.map(({ path, reason, excerpt }) => (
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
