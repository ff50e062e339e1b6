import 'dockview-react/dist/styles/dockview.css'
import {
  DockviewReact,
  type DockviewTheme,
  type IDockviewHeaderActionsProps,
  type IDockviewPanelProps,
} from 'dockview-react'
import { Minimize2, Plus } from 'lucide-react'
import { Activity, memo, type ReactNode, useState } from 'react'
import { CommandButton, type FileTarget, isOnScreen, toolKindOf, useNavigation } from '../app/index.ts'
import { FilePane } from '../files/index.ts'
import { SessionPane, SessionToolbar } from '../session/index.ts'
import { TerminalPane } from '../terminal/index.ts'
import { attempt, cx, ErrorBoundary } from '../ui/index.ts'
import { startDock, useRearrangements } from './dock.ts'
import { SessionTab } from './SessionTab.tsx'
import { ToolTab } from './ToolTab.tsx'
import styles from './Tabs.module.css'

interface PaneContentProps {
  readonly id: string
  readonly target?: FileTarget
}

const PaneContent = memo(function PaneContent({ id, target }: PaneContentProps): ReactNode {
  const rearrangements = useRearrangements()
  const kind = toolKindOf(id)
  return (
    // A terminal keeps its own scroll place, and would have to fetch its screen again.
    <div key={kind === 'terminal' ? 0 : rearrangements} className={styles.pane}>
      <ErrorBoundary name="This pane">
        {!kind && <SessionPane sessionId={id} />}
        {kind === 'terminal' && <TerminalPane paneId={id} />}
        {kind === 'file' && target && <FilePane paneId={id} target={target} />}
      </ErrorBoundary>
    </div>
  )
})

/**
 * A tab that goes behind another keeps its elements, which dockview takes out of the page, and so comes back cheaply.
 * Its effects end meanwhile, so it streams nothing. A front tab that a view or a maximised pane covers is unmounted.
 */
function Pane({ api, params }: IDockviewPanelProps<{ target?: FileTarget }>): ReactNode {
  const onScreen = useNavigation((state) => isOnScreen(api.id, state))
  const covered = useNavigation((state) => !isOnScreen(api.id, state) && api.group.activePanel?.id === api.id)
  const [seen, setSeen] = useState(false)
  if (onScreen ? !seen : seen && covered) setSeen(onScreen)
  return (
    seen && (
      <Activity mode={onScreen ? 'visible' : 'hidden'}>
        <PaneContent id={api.id} target={params.target} />
      </Activity>
    )
  )
}

const NewTab = ({ activePanel, api }: IDockviewHeaderActionsProps): ReactNode => (
  <div className={cx(styles.actions, styles.newTab)} onClickCapture={() => api.isActive || api.setActive()}>
    {!toolKindOf(activePanel?.id ?? '') && <CommandButton command="session.new" icon={Plus} label="New tab" />}
    {toolKindOf(activePanel?.id ?? '') === 'terminal' && <CommandButton command="terminal.new" icon={Plus} />}
  </div>
)

const Restore = (): ReactNode =>
  useNavigation((state) => state.maximized) && (
    <CommandButton command="pane.maximize" icon={Minimize2} label="Show all panes" />
  )

const PaneActions = ({ activePanel, api }: IDockviewHeaderActionsProps): ReactNode =>
  activePanel && (
    <div className={styles.actions} onClickCapture={() => api.isActive || api.setActive()}>
      <Restore />
      {!toolKindOf(activePanel.id) && <SessionToolbar sessionId={activePanel.id} />}
    </div>
  )

const components = { session: Pane, tool: Pane }
const tabComponents = { tool: ToolTab }
const theme: DockviewTheme = { name: 'weft', className: styles.theme ?? '', dndTabIndicator: 'line' }

export const Tabs = memo(function Tabs(): ReactNode {
  return (
    <DockviewReact
      theme={theme}
      components={components}
      tabComponents={tabComponents}
      defaultTabComponent={SessionTab}
      leftHeaderActionsComponent={NewTab}
      rightHeaderActionsComponent={PaneActions}
      dndEdges={false}
      disableFloatingGroups
      disableTabsOverflowList
      dropSizing="distribute"
      announcements={false}
      onReady={({ api }) => attempt(() => startDock(api))}
    />
  )
})
