import {
  History,
  Inbox,
  ListChecks,
  type LucideIcon,
  OctagonX,
  PanelLeft,
  Search,
  Settings,
  SquarePen,
} from 'lucide-react'
import type { ReactNode } from 'react'
import type { CommandId } from '../../common/commands.ts'
import {
  CommandButton,
  commandEntry,
  isRunning,
  runCommand,
  shortcutOf,
  useArrangement,
  useNavigation,
  useSessionStore,
  type View,
} from '../app/index.ts'
import { usePendingCount } from '../approvals/index.ts'
import { HostBadge } from '../remote/index.ts'
import { sectionOf, useListedTasks } from '../tasks/index.ts'
import { Badge, Button, cx, Kbd, Logo, Menu, Splitter, type Tone } from '../ui/index.ts'
import { SessionList } from './SessionList.tsx'
import styles from './Sidebar.module.css'

interface DestinationProps {
  readonly command: CommandId
  readonly icon: LucideIcon
  readonly label: string
  readonly view?: View['type']
  readonly count?: number
  readonly tone?: Tone
}

function Destination({ command, icon: Icon, label, view, count = 0, tone = 'warning' }: DestinationProps): ReactNode {
  const current = useNavigation((state) => view !== undefined && state.view?.type === view)
  const narrow = useArrangement((state) => state.sidebarHidden)
  const shortcut = shortcutOf(command)
  return (
    <button
      className={cx(styles.row, styles.destination)}
      aria-current={current || undefined}
      data-tooltip={narrow ? label : undefined}
      data-shortcut={shortcut}
      onClick={() => runCommand(command)}
    >
      <Icon size={15} />
      <span className={narrow ? 'visually-hidden' : 'truncate'}>{label}</span>
      {count > 0 ? <Badge tone={tone}>{count}</Badge> : !narrow && shortcut && <Kbd shortcut={shortcut} />}
    </button>
  )
}

/** Counts the tasks whose next step is the user's. */
function TasksDestination(): ReactNode {
  const sections = useListedTasks().map(sectionOf)
  return (
    <Destination
      command="view.tasks"
      icon={ListChecks}
      label="Tasks"
      view="tasks"
      count={sections.filter((section) => section === 'needs-you' || section === 'ready').length}
      tone={sections.includes('needs-you') ? 'warning' : 'accent'}
    />
  )
}

function Running(): ReactNode {
  const count = useSessionStore(({ list }) => list.filter((session) => isRunning(session) && !session.elsewhere).length)
  if (count === 0) return null
  return (
    <Menu
      trigger={
        <Button variant="ghost" size="small">
          {count} running
        </Button>
      }
      items={[commandEntry('session.stopAll', OctagonX)]}
    />
  )
}

export function Sidebar(): ReactNode {
  const width = useArrangement((state) => state.sidebarWidth)
  const narrow = useArrangement((state) => state.sidebarHidden)
  const waiting = usePendingCount()
  return (
    <nav aria-label="Sidebar" className={cx(styles.sidebar, narrow && styles.narrow)} style={narrow ? {} : { width }}>
      <div className={styles.top}>
        {!narrow && (
          <>
            <Logo size={18} />
            <span className={styles.name}>Weft</span>
            <Running />
          </>
        )}
        <CommandButton
          command="view.sidebar"
          icon={PanelLeft}
          label={narrow ? 'Show the sidebar' : 'Hide the sidebar'}
        />
      </div>
      <div className={styles.destinations}>
        <HostBadge narrow={narrow} />
        <Destination command="session.new" icon={SquarePen} label="New session" />
        <Destination command="view.palette" icon={Search} label="Search" />
        <TasksDestination />
        <Destination command="view.inbox" icon={Inbox} label="Approvals" view="inbox" count={waiting} />
        <Destination command="view.history" icon={History} label="History" view="history" />
      </div>
      {!narrow && <SessionList />}
      <div className={cx(styles.destinations, styles.bottom)}>
        <Destination command="view.settings" icon={Settings} label="Settings" view="settings" />
      </div>
      {!narrow && (
        <Splitter
          label="Sidebar width"
          edge="right"
          width={width}
          min={190}
          max={420}
          onChange={(sidebarWidth) => useArrangement.setState({ sidebarWidth })}
        />
      )}
    </nav>
  )
}
