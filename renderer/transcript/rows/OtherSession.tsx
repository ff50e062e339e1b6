import { type ReactNode, useEffect } from 'react'
import { loadSessions, openSession, sessionTitle, useSession } from '../../app/index.ts'
import { attempt, Button } from '../../ui/index.ts'

/** Leads to the session that a notice is about. The notice holds only its id, so its title goes when it is deleted. */
export function OtherSession({ sessionId }: { readonly sessionId: string }): ReactNode {
  const session = useSession(sessionId)
  useEffect(() => attempt(() => loadSessions([sessionId])), [sessionId])
  return (
    session && (
      <Button size="small" onClick={() => openSession(sessionId)}>
        <span className="truncate" style={{ maxWidth: 220 }}>
          Open “{sessionTitle(session)}”
        </span>
      </Button>
    )
  )
}
