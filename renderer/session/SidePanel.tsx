import { X } from 'lucide-react'
import { type ComponentType, type ReactNode, useEffect, useRef } from 'react'
import { activeSessionId, getPane, type SidePanel as Side, toggleSidePanel, useArrangement } from '../app/index.ts'
import { ChangesPanel } from '../changes/index.ts'
import { Outline, SessionSummaryPanel } from '../history/index.ts'
import { Inspector } from '../inspector/index.ts'
import { ErrorBoundary, IconButton, Splitter } from '../ui/index.ts'
import styles from './SessionPane.module.css'

const panels: Record<Side, { title: string; Content: ComponentType<{ sessionId: string }> }> = {
  changes: { title: 'Changes', Content: ChangesPanel },
  outline: { title: 'Outline', Content: Outline },
  summary: { title: 'Summary', Content: SessionSummaryPanel },
  inspector: { title: 'Inspector', Content: Inspector },
}

export function SidePanel({ sessionId, side }: { readonly sessionId: string; readonly side: Side }): ReactNode {
  const width = useArrangement((state) => state.sidePanelWidth)
  const { title, Content } = panels[side]
  const close = (): void => toggleSidePanel(sessionId, side)
  const root = useRef<HTMLDivElement>(null)
  useEffect(() => {
    // A panel is also mounted when its tab merely comes back into sight.
    const justOpened = sessionId === activeSessionId() && !getPane(sessionId).wantsFocus
    if (justOpened) root.current?.focus({ preventScroll: true })
  }, [sessionId, side])

  return (
    <div
      ref={root}
      role="group"
      aria-label={title}
      tabIndex={-1}
      className={styles.side}
      style={{ width }}
      onKeyDown={({ key, target, defaultPrevented }) => {
        const own = target instanceof Element && root.current?.contains(target) && !target.matches('input, textarea')
        if (key === 'Escape' && own && !defaultPrevented) close()
      }}
    >
      <div className={styles.sideBar}>
        <h2>{title}</h2>
        <IconButton size="small" icon={X} label={`Close ${title}`} shortcut="Escape" onClick={close} />
      </div>
      <div className={styles.sideContent}>
        <ErrorBoundary key={side} name={title}>
          <Content sessionId={sessionId} />
        </ErrorBoundary>
      </div>
      <Splitter
        label={`Width of ${title}`}
        edge="left"
        width={width}
        min={300}
        max={1100}
        onChange={(sidePanelWidth) => useArrangement.setState({ sidePanelWidth })}
      />
    </div>
  )
}
