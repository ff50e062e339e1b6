import { type ReactNode, useEffect } from 'react'
import { getSession, notify, sessionTitle, useSessions } from '../app/index.ts'
import { usePendingCount } from '../approvals/index.ts'

/** An approval request may arrive after the session's "waiting" state. Until then it would look like a question. */
const settleTime = 1000

function QuestionAlert({ sessionId }: { readonly sessionId: string }): null {
  const asksQuestion = usePendingCount(sessionId) === 0
  useEffect(() => {
    if (!asksQuestion) return
    const title = sessionTitle(getSession(sessionId))
    const timer = setTimeout(notify, settleTime, { title, body: 'The agent has a question.', sessionId })
    return () => clearTimeout(timer)
  }, [sessionId, asksQuestion])
  return null
}

/** Notifies of a session that waits for something other than an approval, which has its own notice. */
export const QuestionAlerts = (): ReactNode =>
  useSessions().map(({ id, activity }) => activity === 'waiting' && <QuestionAlert key={id} sessionId={id} />)
