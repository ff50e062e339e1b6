import { CornerDownRight, Pencil, Play, X } from 'lucide-react'
import type { ReactNode } from 'react'
import type { QueuedPrompt } from '../../common/sessions.ts'
import { type Draft, restoreDraft, setPane, useSendingDrafts } from '../app/index.ts'
import { call } from '../connection/index.ts'
import { attempt, Button, IconButton, plural, Spinner } from '../ui/index.ts'
import { attachmentName, toDraft } from './attachments.ts'
import styles from './Composer.module.css'

const preview = ({ text, attachments }: Draft): string =>
  text.slice(0, 300) || attachments.map(attachmentName).join(', ')

interface QueueProps {
  readonly sessionId: string
  readonly queue: readonly QueuedPrompt[]
  readonly running: boolean
}

/** The messages that wait for the running turn. */
export function Queue({ sessionId, queue, running }: QueueProps): ReactNode {
  if (queue.length === 0) return null
  const remove = (promptId: string): Promise<void> => call('sessions.unqueue', { sessionId, promptId })

  async function edit({ id, blocks }: QueuedPrompt): Promise<void> {
    await remove(id)
    restoreDraft(sessionId, toDraft(blocks))
    setPane(sessionId, { wantsFocus: true })
  }

  return (
    <div className={styles.queue}>
      <div className={styles.queueHeading}>
        <span className="truncate">
          {plural(queue.length, 'message')} {running ? 'queued' : 'on hold'}
        </span>
        {!running && (
          <Button
            size="small"
            variant="ghost"
            icon={Play}
            onClick={() => attempt(() => call('sessions.resumeQueue', { sessionId }))}
          >
            Resume
          </Button>
        )}
      </div>
      <ol aria-label="Queue">
        {queue.map((prompt) => (
          <li key={prompt.id} className={styles.queued}>
            <CornerDownRight size={13} />
            <span className="truncate">{preview(toDraft(prompt.blocks))}</span>
            <IconButton size="small" icon={Pencil} label="Edit" onClick={() => attempt(() => edit(prompt))} />
            <IconButton
              size="small"
              icon={X}
              label="Remove from the queue"
              onClick={() => attempt(() => remove(prompt.id))}
            />
          </li>
        ))}
      </ol>
    </div>
  )
}

/** A message that main has not yet accepted, as while its agent starts. */
export function Sending({ sessionId }: { readonly sessionId: string }): ReactNode {
  return useSendingDrafts(sessionId).map((draft, index) => (
    <div key={index} className={styles.sending}>
      <Spinner label="Sending" />
      <span className="truncate">{preview(draft)}</span>
    </div>
  ))
}
