import {
  Brain,
  Ellipsis,
  FileDiff,
  Info,
  type LucideIcon,
  MessageSquare,
  Pin,
  Play,
  SquareTerminal,
  User,
} from 'lucide-react'
import type { ReactNode } from 'react'
import type { ListedSession, SearchHit } from '../../../common/history.ts'
import { useAgentName } from '../../agents/index.ts'
import { openSession, sessionActions, sessionTitle, shortPath } from '../../app/index.ts'
import { call } from '../../connection/index.ts'
import {
  AgentMark,
  attempt,
  Badge,
  baseName,
  formatDateTime,
  formatTime,
  IconButton,
  Marked,
  Menu,
  type MenuEntry,
  openContextMenu,
} from '../../ui/index.ts'
import { exportEntries } from '../transfer/export-session.ts'
import styles from './HistoryView.module.css'

const HIT_KINDS: Record<SearchHit['type'], [LucideIcon, string]> = {
  prompt: [User, 'Prompt'],
  text: [MessageSquare, 'Answer'],
  reasoning: [Brain, 'Reasoning'],
  tool: [SquareTerminal, 'Tool call'],
  changes: [FileDiff, 'Changed files'],
  update: [Info, 'Update'],
  finish: [Info, 'Error'],
}

const menuOf = (session: ListedSession): MenuEntry[] => [
  { label: 'Replay', icon: Play, run: () => openSession(session.id, { replay: true }) },
  ...exportEntries(session),
  'separator',
  ...sessionActions(session),
]

interface HeadlineProps {
  readonly session: SearchHit['session']
  readonly at: number
  readonly children?: ReactNode
}

function Headline({ session, at, children }: HeadlineProps): ReactNode {
  return (
    <span className={styles.headline}>
      <AgentMark agent={session.agent} />
      <span className={styles.title}>
        <span className="truncate">{sessionTitle(session)}</span>
        {children}
      </span>
      <span className={styles.place} data-tooltip={shortPath(session.project)}>
        <span className={styles.agent}>{useAgentName(session.agent)}</span>
        <span className="truncate">&nbsp;· {baseName(session.project)}</span>
      </span>
      <span className={styles.time} data-tooltip={formatDateTime(at)}>
        {formatTime(at)}
      </span>
    </span>
  )
}

export function SessionRow({ session }: { readonly session: ListedSession }): ReactNode {
  return (
    <div className={styles.row} onContextMenu={(event) => openContextMenu(event, menuOf(session))}>
      <button type="button" data-stop className={styles.open} onClick={() => openSession(session.id)}>
        <Headline session={session} at={session.updatedAt}>
          {session.pinned && <Pin size={12} role="img" aria-label="Pinned" className={styles.kind} />}
          {session.archived && <Badge>Archived</Badge>}
          {session.outcome === 'interrupted' && <Badge tone="warning">Interrupted</Badge>}
          {session.outcome === 'error' && <Badge tone="danger">Failed</Badge>}
        </Headline>
      </button>
      <Menu
        trigger={
          <IconButton
            size="small"
            icon={Ellipsis}
            label={`Actions for ${sessionTitle(session)}`}
            data-tooltip="Actions"
            className={styles.more}
          />
        }
        items={() => menuOf(session)}
      />
    </div>
  )
}

export function openHit({ session: { id: sessionId }, item, snippet }: SearchHit, query: string): void {
  attempt(async () => {
    const found = await call('history.locate', { sessionId, item, query, snippet })
    openSession(sessionId, { item, found: found ?? undefined })
  })
}

export function HitRow({ hit, query }: { readonly hit: SearchHit; readonly query: string }): ReactNode {
  const [Icon, kind] = HIT_KINDS[hit.type]
  return (
    <div className={styles.row}>
      <button type="button" data-stop className={styles.open} onClick={() => openHit(hit, query)}>
        <Headline session={hit.session} at={hit.at} />
        <span className={styles.snippet}>
          <Icon size={13} role="img" aria-label={kind} data-tooltip={kind} className={styles.kind} />
          <span>
            <Marked snippet={hit.snippet} />
          </span>
        </span>
      </button>
    </div>
  )
}
