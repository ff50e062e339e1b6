import type { ReactNode } from 'react'
import { setPane, shortcutOf } from '../app/index.ts'
import { Kbd, plural } from '../ui/index.ts'
import { ApprovalCard } from './ApprovalCard.tsx'
import styles from './approvals.module.css'
import { AgentGrantsNotice, StarterRulesOffer } from './notices.tsx'
import { usePending } from './pending.ts'

/** A session's notices about permissions, and the requests that wait for an answer. */
export function ApprovalCards({ sessionId }: { readonly sessionId: string }): ReactNode {
  const requests = usePending(sessionId)
  return (
    <>
      <AgentGrantsNotice sessionId={sessionId} />
      <StarterRulesOffer sessionId={sessionId} />
      <p className="visually-hidden" aria-live="polite">
        {requests.length > 0 && `${plural(requests.length, 'request')} to answer`}
      </p>
      {requests.length > 0 && (
        <div className={styles.stack} data-many={requests.length > 1}>
          {requests.map((request, index) => (
            <ApprovalCard
              key={request.id}
              request={request}
              onAnswer={() => setPane(sessionId, { wantsFocus: true })}
              aside={
                <>
                  {requests.length > 1 && `${index + 1} of ${requests.length}`}
                  {index === 0 && (
                    <span className={styles.hint}>
                      <Kbd shortcut={shortcutOf('session.approval') ?? ''} /> to answer by keyboard
                    </span>
                  )}
                </>
              }
            />
          ))}
        </div>
      )}
    </>
  )
}
