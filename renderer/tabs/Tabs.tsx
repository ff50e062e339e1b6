import 'dockview-react/dist/styles/dockview.css'
import {
  DockviewReact,
  type DockviewTheme,
  type IDockviewHeaderActionsProps,
  type IDockviewPanelProps,
} from 'dockview-react'
import { Minimize2, Plus } from 'lucide-react'
import { Activity, memo, type ReactNode, useState } from 'react'
import { CommandButton, isOnScreen, useNavigation } from '../app/index.ts'
import { SessionPane, SessionToolbar } from '../session/index.ts'
import { attempt, cx, ErrorBoundary } from '../ui/index.ts'
import { startDock, useRearrangements } from './dock.ts'
import { SessionTab } from './SessionTab.tsx'
import styles from './Tabs.module.css'

const PaneContent = memo(function PaneContent({ sessionId }: { readonly sessionId: string }): ReactNode {
  return (
    <div key={useRearrangements()} className={styles.pane}>
      <ErrorBoundary name="This pane">
        <SessionPane sessionId={sessionId} />
      </ErrorBoundary>
    </div>
  )
})

/**
 * A tab that goes behind another keeps its elements, which dockview takes out of the page, and so comes back cheaply.
 * Its effects end meanwhile, so it streams nothing. A pane that is covered where it stands is unmounted.
 */
function Pane({ api }: IDockviewPanelProps): ReactNode {
  const onScreen = useNavigation((state) => isOnScreen(api.id, state))
  const covered = useNavigation((state) => !isOnScreen(api.id, state) && api.group.activePanel?.id === api.id)
  const [seen, setSeen] = useState(false)
  if (onScreen ? !seen : seen && covered) setSeen(onScreen)
  return (
    seen && (
      <Activity mode={onScreen ? 'visible' : 'hidden'}>
        <PaneContent sessionId={api.id} />
      </Activity>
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
