import type { ReactNode } from 'react'
import { openView, type SettingsPage } from '../app/index.ts'
import { Button, ErrorBoundary } from '../ui/index.ts'
import { settingsPages } from './pages.ts'
import styles from './Settings.module.css'

interface Props {
  readonly page: SettingsPage | undefined
}

export function SettingsNavigation({ page = 'general' }: Props): ReactNode {
  return (
    <nav aria-label="Settings pages" className={styles.pages}>
      {settingsPages.map(({ id, title, icon }) => (
        <Button
          key={id}
          variant="ghost"
          size="small"
          icon={icon}
          aria-current={id === page ? 'page' : undefined}
          onClick={() => openView({ type: 'settings', page: id })}
        >
          {title}
        </Button>
      ))}
    </nav>
  )
}

export function Settings({ page = 'general' }: Props): ReactNode {
  const Content = settingsPages.find(({ id }) => id === page)?.Content
  return (
    <ErrorBoundary key={page} name="This page">
      {Content && <Content />}
    </ErrorBoundary>
  )
}
