import type { IDockviewPanelHeaderProps } from 'dockview-react'
import { Columns2, ListX, Rows2, X } from 'lucide-react'
import { type MouseEvent, type ReactNode, useEffect, useRef } from 'react'
import { useRunName } from '../agents/index.ts'
import {
  commandEntry,
  getSession,
  sessionActions,
  SessionStatus,
  sessionTitle,
  setPane,
  statusLabel,
  useSession,
} from '../app/index.ts'
import { usePendingCount } from '../approvals/index.ts'
import { AgentMark, Badge, type MenuEntry, openContextMenu } from '../ui/index.ts'
import { dockApi, splitOff } from './dock.ts'
import { closeOthers } from './tab-commands.ts'
import styles from './Tabs.module.css'

function tabMenu(sessionId: string): MenuEntry[] {
  const panel = dockApi()?.getPanel(sessionId)
  const session = getSession(sessionId)
  if (!panel || !session) return []
  const withSiblings = [
    commandEntry('tab.closeOthers', ListX, () => closeOthers(panel)),
    commandEntry('pane.splitRight', Columns2, () => splitOff(panel, 'right')),
    commandEntry('pane.splitDown', Rows2, () => splitOff(panel, 'below')),
  ]
  return [
    commandEntry('tab.close', X, () => panel.api.close()),
    ...(panel.group.size > 1 ? withSiblings : []),
    'separator',
    ...sessionActions(session),
  ]
}

/** What is inside a tab. Dockview makes the element with role `tab`, and names it after the panel's title. */
export function SessionTab({ api }: IDockviewPanelHeaderProps): ReactNode {
  const session = useSession(api.id)
  const agentName = useRunName(session)
  const requests = usePendingCount(api.id)
  const title = sessionTitle(session)
  const name = [title, agentName, session && statusLabel(session)].filter(Boolean).join(', ')
  useEffect(() => api.setTitle(name), [api, name])

  const root = useRef<HTMLDivElement>(null)
  useEffect(() => {
    // The Menu key raises the event on dockview's element, which is outside React's tree.
    function onContextMenu(event: globalThis.MouseEvent): void {
      const tab = root.current?.closest('[role=tab]')
      if (event.target instanceof Node && tab?.contains(event.target)) openContextMenu(event, tabMenu(api.id))
    }
    document.addEventListener('contextmenu', onContextMenu, true)
    return () => document.removeEventListener('contextmenu', onContextMenu, true)
  }, [api])

  function close(event: MouseEvent): void {
    event.stopPropagation()
    api.close()
  }

  return (
    <div
      ref={root}
      className={styles.tab}
      data-tooltip={`${title}\n${agentName}`}
      onClick={() => setPane(api.id, { wantsFocus: true })}
      onAuxClick={(event) => event.button === 1 && close(event)}
    >
      <AgentMark agent={session?.agent ?? ''} />
      <span className="truncate">{session?.group ? `${agentName}: ${title}` : title}</span>
      {requests > 0 ? <Badge tone="warning">{requests}</Badge> : session && <SessionStatus session={session} />}
      {/* A tab may not hold a button. From the keyboard, Delete closes it. */}
      <span
        className={styles.close}
        aria-hidden
        data-tooltip="Close tab"
        onPointerDownCapture={(event) => event.stopPropagation()}
        onClick={close}
      >
        <X size={13} />
      </span>
    </div>
  )
}
