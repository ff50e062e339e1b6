import { ArrowLeft } from 'lucide-react'
import { type KeyboardEvent, type ReactNode, useEffect, useRef } from 'react'
import { goBack, openSession, sessionTitle, useSession, type View } from '../app/index.ts'
import { Inbox } from '../approvals/index.ts'
import { CompareView } from '../compare/index.ts'
import { HistoryView } from '../history/index.ts'
import { Settings, SettingsNavigation } from '../settings/index.ts'
import { Overview, ReviewScreen } from '../tasks/index.ts'
import { Button, ErrorBoundary } from '../ui/index.ts'
import { UsageView } from '../usage/index.ts'
import styles from './Frame.module.css'

function Content({ view }: { readonly view: View }): ReactNode {
  switch (view.type) {
    case 'settings':
      return <Settings page={view.page} />
    case 'history':
      return <HistoryView query={view.query} />
    case 'usage':
      return <UsageView />
    case 'inbox':
      return <Inbox />
    case 'tasks':
      return <Overview />
    case 'review':
      return <ReviewScreen key={view.sessionId} sessionId={view.sessionId} />
    case 'compare':
      return <CompareView key={view.group} group={view.group} />
  }
}

function SessionName({ sessionId }: { readonly sessionId: string }): ReactNode {
  return (
    <nav aria-label="Session" className={styles.sessionName}>
      <Button variant="ghost" size="small" data-tooltip="Open the session" onClick={() => openSession(sessionId)}>
        <span className="truncate">{sessionTitle(useSession(sessionId))}</span>
      </Button>
    </nav>
  )
}

/** Escape belongs first to a pop-up, and to a field that holds text. */
function onKeyDown({ key, target, currentTarget, defaultPrevented }: KeyboardEvent): void {
  const isOwn = target instanceof Element && currentTarget.contains(target)
  const holdsText =
    isOwn && target.matches(':is(input:not([type=radio], [type=checkbox]), textarea):not(:placeholder-shown)')
  if (key === 'Escape' && isOwn && !holdsText && !defaultPrevented) goBack()
}

/** Settings, history and the other screens that take the place of the panes. */
export function ViewScreen({ view }: { readonly view: View }): ReactNode {
  const root = useRef<HTMLDivElement>(null)
  useEffect(() => {
    if (!root.current?.contains(document.activeElement)) root.current?.focus()
  }, [view])

  return (
    <div ref={root} className={styles.view} tabIndex={-1} onKeyDown={onKeyDown}>
      <div className={styles.viewBar}>
        <Button
          variant="ghost"
          size="small"
          icon={ArrowLeft}
          data-tooltip="Back"
          data-shortcut="Escape"
          onClick={goBack}
        >
          Back
        </Button>
        {view.type === 'review' && <SessionName sessionId={view.sessionId} />}
        {view.type === 'settings' && <SettingsNavigation page={view.page} />}
      </div>
      <div className={styles.viewContent}>
        <ErrorBoundary key={view.type} name="This screen">
          <Content view={view} />
        </ErrorBoundary>
      </div>
    </div>
  )
}
