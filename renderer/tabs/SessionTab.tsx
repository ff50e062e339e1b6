import type { IDockviewPanelHeaderProps } from 'dockview-react'
import { Columns2, ListX, Rows2, X } from 'lucide-react'
import { type ReactNode, useEffect, useRef } from 'react'
import { useRunName } from '../agents/index.ts'
import {
  commandEntry,
  getSession,
  sessionActions,
  SessionStatus,
  sessionTitle,
  statusLabel,
  useSession,
} from '../app/index.ts'
import { usePendingCount } from '../approvals/index.ts'
import { AgentMark, Badge, type MenuEntry, openContextMenu } from '../ui/index.ts'
import { dockApi, splitOff } from './dock.ts'
import { closeOthers } from './tab-commands.ts'
import { TabContent } from './TabContent.tsx'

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
    function onContextMenu(event: MouseEvent): void {
      const tab = root.current?.closest('[role=tab]')
      if (event.target instanceof Node && tab?.contains(event.target)) openContextMenu(event, tabMenu(api.id))
    }
    document.addEventListener('contextmenu', onContextMenu, true)
    return () => document.removeEventListener('contextmenu', onContextMenu, true)
  }, [api])

  return (
    <TabContent ref={root} api={api} tooltip={`${title}\n${agentName}`}>
      <AgentMark agent={session?.agent ?? ''} />
      <span className="truncate">{session?.group ? `${agentName}: ${title}` : title}</span>
      {requests > 0 ? <Badge tone="warning">{requests}</Badge> : session && <SessionStatus session={session} />}
    </TabContent>
  )
}
