import { CircleAlert, Hand } from 'lucide-react'
import type { ReactNode } from 'react'
import type { SessionSummary } from '../../common/sessions.ts'
import styles from './SessionStatus.module.css'

const statuses = {
  waiting: { label: 'Waiting for you', tone: 'warning', mark: <Hand size={13} /> },
  working: { label: 'Working', tone: 'accent', mark: <span className={styles.half} /> },
  failed: { label: 'Failed', tone: 'danger', mark: <CircleAlert size={13} /> },
  interrupted: { label: 'Interrupted', tone: 'neutral', mark: <CircleAlert size={13} /> },
  unread: { label: 'Finished, unread', tone: 'accent', mark: <span className={styles.dot} /> },
}

type Subject = Pick<SessionSummary, 'unread' | 'outcome'> & Partial<Pick<SessionSummary, 'activity'>>

function statusOf({ activity = 'idle', outcome, unread }: Subject): keyof typeof statuses | undefined {
  if (activity !== 'idle') return activity === 'waiting' ? 'waiting' : 'working'
  if (outcome === 'error') return 'failed'
  if (outcome === 'interrupted') return 'interrupted'
  return unread ? 'unread' : undefined
}

export function statusLabel(session: Subject): string | undefined {
  const status = statusOf(session)
  return status && statuses[status].label
}

/** Each state has a shape of its own, so that colour is not the only sign. A session at rest shows nothing. */
export function SessionStatus({ session }: { readonly session: Subject }): ReactNode {
  const status = statusOf(session)
  if (!status) return null
  const { label, tone, mark } = statuses[status]
  return (
    <span className={styles.status} role="img" aria-label={label} data-tooltip={label} data-tone={tone}>
      {mark}
    </span>
  )
}
