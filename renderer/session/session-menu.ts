import {
  Activity,
  ChartNoAxesColumn,
  Columns3,
  File,
  FileDiff,
  FolderOpen,
  ListTree,
  Play,
  Search,
  SquareTerminal,
} from 'lucide-react'
import type { SessionSummary } from '../../common/sessions.ts'
import { commandEntry, openView, sessionActions } from '../app/index.ts'
import { call } from '../connection/index.ts'
import { handOffEntries } from '../handoff/index.ts'
import { exportEntries } from '../history/index.ts'
import type { MenuEntry } from '../ui/index.ts'

/** What can be done with the active session, apart from the window's commands. The palette lists these too. */
export const sessionExtras = ({ group, ...session }: SessionSummary): MenuEntry[] => [
  group !== undefined && { label: 'Compare the runs', icon: Columns3, run: () => openView({ type: 'compare', group }) },
  ...handOffEntries(session.id),
  'separator',
  {
    label: 'Open the folder in the editor',
    icon: FolderOpen,
    run: () => call('host.openInEditor', { path: session.cwd }),
  },
  {
    label: 'Open the folder in a terminal',
    icon: SquareTerminal,
    run: () => call('host.openTerminal', { folder: session.cwd }),
  },
  ...exportEntries(session),
]

export const sessionMenu = (session: SessionSummary): MenuEntry[] => [
  commandEntry('session.find', Search),
  commandEntry('side.changes', FileDiff),
  commandEntry('file.goTo', File),
  commandEntry('terminal.toggle', SquareTerminal),
  commandEntry('side.outline', ListTree),
  commandEntry('session.replay', Play),
  commandEntry('side.summary', ChartNoAxesColumn),
  commandEntry('side.inspector', Activity),
  'separator',
  ...sessionExtras(session),
  'separator',
  ...sessionActions(session),
]
