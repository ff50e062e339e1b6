import 'dockview-react/dist/styles/dockview.css'
import {
  DockviewReact,
  type DockviewTheme,
  type IDockviewHeaderActionsProps,
  type IDockviewPanelProps,
} from 'dockview-react'
import { Minimize2, Plus } from 'lucide-react'
import { memo, type ReactNode } from 'react'
import { CommandButton, isOnScreen, useNavigation } from '../app/index.ts'
import { SessionPane, SessionToolbar } from '../session/index.ts'
import { attempt, cx, ErrorBoundary } from '../ui/index.ts'
import { startDock, useRearrangements } from './dock.ts'
import { SessionTab } from './SessionTab.tsx'
import styles from './Tabs.module.css'

/** A hidden tab mounts nothing, so it streams nothing. */
function Pane({ api }: IDockviewPanelProps): ReactNode {
  const onScreen = useNavigation((state) => isOnScreen(api.id, state))
  const rearrangements = useRearrangements()
  return (
    onScreen && (
      <div key={rearrangements} className={styles.pane}>
        <ErrorBoundary name="This pane">
          <SessionPane sessionId={api.id} />
        </ErrorBoundary>
      </div>
    )
  )
}

const NewTab = (): ReactNode => (
  <div className={cx(styles.actions, styles.newTab)}>
    <CommandButton command="session.new" icon={Plus} label="New tab" />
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
      <SessionToolbar sessionId={activePanel.id} />
    </div>
  )

const components = { session: Pane }
const theme: DockviewTheme = { name: 'weft', className: styles.theme ?? '', dndTabIndicator: 'line' }

export const Tabs = memo(function Tabs(): ReactNode {
  return (
    <DockviewReact
      theme={theme}
      components={components}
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
