import { ChevronRight, Columns2, Copy, FolderOpen, Plus, SquareTerminal } from 'lucide-react'
import { type KeyboardEvent, memo, type ReactNode, useState } from 'react'
import { useShallow } from 'zustand/react/shallow'
import type { SessionSummary } from '../../common/sessions.ts'
import { useRunName } from '../agents/index.ts'
import {
  isRunning,
  openSession,
  renameSession,
  sessionActions,
  SessionStatus,
  sessionTitle,
  shortPath,
  useActiveSessionId,
  useArrangement,
  useNavigation,
  useSessionStore,
  useTaskStore,
} from '../app/index.ts'
import { call } from '../connection/index.ts'
import { openNewSession } from '../new-session/index.ts'
import { isWork, StatusMark } from '../tasks/index.ts'
import { AgentMark, attempt, baseName, IconButton, type MenuEntry, openContextMenu } from '../ui/index.ts'
import { groupSessions, nested, parentOf, type SessionGroup } from './groups.ts'
import styles from './Sidebar.module.css'

const shortList = 8

/** A session's status, and when it is idle, the state of its task too. */
function Outcome({ session }: { readonly session: SessionSummary }): ReactNode {
  const task = useTaskStore(({ byId }) => byId.get(session.id))
  if (task?.sessionId !== session.id || isRunning(session)) return <SessionStatus session={session} />
  if (task.state === 'waiting') return <StatusMark task={task} />
  const hasOutcome = task.state !== 'ready' || (task.files > 0 && task.next !== 'open')
  return (
    <>
      <SessionStatus session={session} />
      {hasOutcome && isWork(task) && <StatusMark task={task} />}
    </>
  )
}

interface SessionRowProps {
  readonly session: SessionSummary
  readonly current: boolean
  /** It stands under the session that it reviews, or that started it. */
  readonly inner: boolean
}

const SessionRow = memo(function SessionRow({ session, current, inner }: SessionRowProps) {
  const agentName = useRunName(session)
  const split = (): void => openSession(session.id, { split: 'right' })
  return (
    <li>
      <a
        href={`#/session/${session.id}`}
        className={styles.row}
        tabIndex={-1}
        draggable={false}
        aria-current={current || undefined}
        data-row
        data-inner={inner || undefined}
        data-unread={session.unread || undefined}
        data-tooltip={[sessionTitle(session), agentName, session.worktree?.branch].filter(Boolean).join('\n')}
        onClick={(event) => {
          event.preventDefault()
          if (event.metaKey || event.ctrlKey) split()
          else openSession(session.id)
        }}
        onKeyDown={(event) => {
          if (event.key !== 'F2') return
          event.preventDefault()
          attempt(() => renameSession(session))
        }}
        onContextMenu={(event) =>
          openContextMenu(event, [
            { label: 'Open to the side', icon: Columns2, run: split },
            'separator',
            ...sessionActions(session),
          ])
        }
      >
        <AgentMark agent={session.agent} />
        <span className="truncate">
          {session.group && <span aria-hidden>{agentName}: </span>}
          {sessionTitle(session)}
        </span>
        <span className="visually-hidden">, {agentName}</span>
        <Outcome session={session} />
      </a>
    </li>
  )
})

const projectMenu = (folder: string): MenuEntry[] => [
  { label: 'New session here…', icon: Plus, run: () => openNewSession({ folder }) },
  { label: 'Open in editor', icon: FolderOpen, run: () => call('host.openInEditor', { path: folder }) },
  { label: 'Open in terminal', icon: SquareTerminal, run: () => call('host.openTerminal', { folder }) },
  { label: 'Copy path', icon: Copy, run: () => navigator.clipboard.writeText(folder) },
]

function toggleFolded(key: string): void {
  useArrangement.setState(({ foldedProjects: folded }) => ({
    foldedProjects: folded.includes(key) ? folded.filter((other) => other !== key) : [...folded, key],
  }))
}

function Group({ project, sessions, first }: SessionGroup & { readonly first: boolean }): ReactNode {
  const activeId = useActiveSessionId()
  const folded = useArrangement((state) => state.foldedProjects.includes(project ?? ''))
  const [showAll, setShowAll] = useState(false)
  const room = folded ? 0 : showAll ? Infinity : shortList
  // Whatever needs a look stays in sight, even in a folded group.
  const shown = sessions.filter(
    (session, index) => index < room || session.id === activeId || isRunning(session) || (session.unread && !folded),
  )
  const parents = useTaskStore(useShallow(({ byId }) => shown.map(({ id }) => parentOf(id, byId))))
  const name = project === undefined ? 'Pinned' : baseName(project)

  return (
    <div className={styles.group}>
      <div
        className={styles.project}
        onContextMenu={(event) => project && openContextMenu(event, projectMenu(project))}
      >
        <button
          tabIndex={first ? 0 : -1}
          aria-expanded={!folded}
          data-row
          data-tooltip={project && shortPath(project)}
          onClick={() => toggleFolded(project ?? '')}
        >
          <span className="truncate">{name}</span>
          <ChevronRight size={12} />
        </button>
        {project && (
          <IconButton
            size="small"
            icon={Plus}
            label={`Start in ${name}`}
            tabIndex={-1}
            onClick={() => openNewSession({ folder: project })}
          />
        )}
      </div>
      <ul>
        {nested(shown, parents).map(({ session, inner }) => (
          <SessionRow key={session.id} {...{ session, inner }} current={session.id === activeId} />
        ))}
      </ul>
      {!folded && (showAll || shown.length < sessions.length) && (
        <button className={styles.more} tabIndex={-1} data-row onClick={() => setShowAll(!showAll)}>
          {showAll ? 'Show fewer' : `Show ${sessions.length - shown.length} more`}
        </button>
      )}
    </div>
  )
}

/** The list is one stop for Tab, and the arrow keys move within it. */
function moveFocus(event: KeyboardEvent): void {
  const rows = [...event.currentTarget.querySelectorAll<HTMLElement>('[data-row]')]
  const at = rows.findIndex((row) => row === event.target)
  const next = { ArrowDown: at + 1, ArrowUp: at - 1, Home: 0, End: rows.length - 1 }[event.key]
  if (next === undefined) return
  event.preventDefault()
  rows[next]?.focus()
}

export function SessionList(): ReactNode {
  const { list, loaded } = useSessionStore()
  const tabIds = useNavigation(useShallow((state) => state.tabIds))
  const groups = groupSessions(list, tabIds)
  return (
    <div className={styles.list} onKeyDown={moveFocus}>
      {groups.map((group, index) => (
        <Group key={group.project ?? ''} {...group} first={index === 0} />
      ))}
      {loaded && groups.length === 0 && <p className={styles.hint}>Your sessions will be listed here, by project.</p>}
    </div>
  )
}
