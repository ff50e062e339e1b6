import { Inbox as InboxIcon, OctagonX } from 'lucide-react'
import { type ReactNode, useRef } from 'react'
import type { PendingRequest } from '../../common/approvals.ts'
import { useAgentName } from '../agents/index.ts'
import { openSession, runCommand, sessionTitle, shortcutOf, useSession } from '../app/index.ts'
import { openAuditLog } from '../permissions/index.ts'
import { AgentMark, baseName, Button, EmptyState, formatShortcut, Page } from '../ui/index.ts'
import { ApprovalCard } from './ApprovalCard.tsx'
import styles from './approvals.module.css'
import { usePending } from './pending.ts'

function Origin({ request: { sessionId, agent, project, item } }: { readonly request: PendingRequest }): ReactNode {
  const title = sessionTitle(useSession(sessionId))
  return (
    <Button
      size="small"
      variant="ghost"
      className={styles.origin}
      data-tooltip={`Open the session\n${title}`}
      onClick={() => openSession(sessionId, { item })}
    >
      <AgentMark agent={agent} />
      <span className="truncate">
        {title} · {useAgentName(agent)} · {baseName(project)}
      </span>
    </Button>
  )
}

export default function Inbox(): ReactNode {
  const requests = usePending()
  const list = useRef<HTMLDivElement>(null)
  return (
    <Page
      title="Approvals"
      description={`Requests from every session. ${formatShortcut(shortcutOf('session.approval') ?? '')} goes to the next.`}
      actions={
        <>
          <Button variant="ghost" onClick={openAuditLog}>
            Audit log
          </Button>
          {requests.length > 0 && (
            <Button
              icon={OctagonX}
              data-tooltip="End every turn and every process"
              onClick={() => runCommand('session.stopAll')}
            >
              Stop all
            </Button>
          )}
        </>
      }
    >
      <div ref={list} className={styles.inbox} tabIndex={-1}>
        {requests.map((request) => (
          <ApprovalCard
            key={request.id}
            request={request}
            aside={<Origin request={request} />}
            onAnswer={() => list.current?.focus({ preventScroll: true })}
          />
        ))}
        {requests.length === 0 && (
          <EmptyState
            icon={InboxIcon}
            title="Nothing is waiting"
            description="When an agent needs your approval, its request appears here and in its session."
          />
        )}
      </div>
    </Page>
  )
}
