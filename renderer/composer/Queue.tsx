import { ArrowUp, CornerDownRight, Pencil, Play, X } from 'lucide-react'
import type { ReactNode } from 'react'
import type { SessionState } from '../../common/sessions.ts'
import { isRunning, useSendingDrafts } from '../app/index.ts'
import { call } from '../connection/index.ts'
import { attempt, Button, IconButton, plural, Spinner } from '../ui/index.ts'
import { attachmentName } from './attachments.ts'
import styles from './Composer.module.css'
import { takeBack } from './sending.ts'

function headingOf(queued: number, held: number): string {
  if (held === 0) return `${plural(queued, 'message')} queued`
  return queued === 0 ? `${plural(held, 'message')} on hold` : `${plural(queued, 'message')} queued, ${held} on hold`
}

/** The messages that wait for the running turn, or for Resume. */
export function Queue({ state }: { readonly state: SessionState }): ReactNode {
  const { id: sessionId, elsewhere } = state
  const waiting = state.queue.filter((prompt) => prompt.state !== 'starting')
  if (waiting.length === 0) return null
  const held = waiting.filter((prompt) => prompt.state === 'held').length

  return (
    <div className={styles.queue}>
      <div className={styles.queueHeading}>
        <span className="truncate">{headingOf(waiting.length - held, held)}</span>
        {held > 0 && !elsewhere && (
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
        {waiting.map(({ id: turnId, preview, state: turnState }) => (
          <li key={turnId} className={styles.queued}>
            <CornerDownRight size={13} />
            <span className="truncate">{preview}</span>
            {turnState === 'held' && held < waiting.length && <small>on hold</small>}
            {isRunning(state) && !elsewhere && (
              <IconButton
                size="small"
                icon={ArrowUp}
                label="Send now"
                onClick={() => attempt(() => call('sessions.sendNow', { sessionId, turnId }))}
              />
            )}
            <IconButton
              size="small"
              icon={Pencil}
              label="Edit"
              onClick={() => attempt(() => takeBack(sessionId, turnId))}
            />
            <IconButton
              size="small"
              icon={X}
              label="Remove from the queue"
              onClick={() => attempt(() => call('sessions.unqueue', { sessionId, turnId }))}
            />
          </li>
        ))}
      </ol>
    </div>
  )
}

/** Messages that are on their way to main, or to an agent that is starting. */
export function Sending({ state }: { readonly state: SessionState }): ReactNode {
  const starting = state.queue.flatMap((prompt) => (prompt.state === 'starting' ? prompt.preview : []))
  const unaccepted = useSendingDrafts(state.id).map(
    ({ text, attachments }) => text.trimEnd().slice(0, 300) || attachments.map(attachmentName).join(', '),
  )
  return [...new Set([...starting, ...unaccepted])].map((preview) => (
    <div key={preview} className={styles.sending}>
      <Spinner label="Sending" />
      <span className="truncate">{preview}</span>
    </div>
  ))
}
