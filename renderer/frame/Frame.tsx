import type { ReactNode } from 'react'
import { useNavigation } from '../app/index.ts'
import { Sidebar } from '../sidebar/index.ts'
import { Tabs } from '../tabs/index.ts'
import { cx, ErrorBoundary, Overlays } from '../ui/index.ts'
import { Welcome } from '../welcome/index.ts'
import { ConnectionBanner, SettingsBanner } from './Banners.tsx'
import styles from './Frame.module.css'
import { QuestionAlerts } from './QuestionAlerts.tsx'
import { ViewScreen } from './ViewScreen.tsx'

function Stage(): ReactNode {
  const view = useNavigation((state) => state.view)
  const noTabs = useNavigation((state) => state.restored && state.tabIds.length === 0)
  return (
    <div className={styles.stage}>
      {/* Hidden and not removed, so that the panes keep their sizes. */}
      <div className={cx(styles.tabs, (view || noTabs) && styles.covered)}>
        <Tabs />
      </div>
      {view ? <ViewScreen view={view} /> : noTabs && <Welcome />}
    </div>
  )
}

export function Frame(): ReactNode {
  return (
    <div className={styles.frame}>
      <ErrorBoundary name="The window">
        <Sidebar />
        <main className={styles.main}>
          <h1 className="visually-hidden">Weft</h1>
          <ConnectionBanner />
          <SettingsBanner />
          <Stage />
        </main>
        <Overlays />
        <QuestionAlerts />
      </ErrorBoundary>
    </div>
  )
}
