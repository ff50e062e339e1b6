import type { IDockviewPanelHeaderProps } from 'dockview-react'
import { File, SquareTerminal } from 'lucide-react'
import { type ReactNode, useEffect } from 'react'
import { type FileTarget, sessionOfPane, sessionTitle, useSession } from '../app/index.ts'
import { TabContent } from './TabContent.tsx'
import styles from './Tabs.module.css'

/** The tab of a terminal or a file. */
export function ToolTab({ api, params }: IDockviewPanelHeaderProps<{ target?: FileTarget }>): ReactNode {
  const owner = sessionTitle(useSession(sessionOfPane(api.id)))
  const title = params.target?.path.split(/[/\\]/).at(-1) ?? 'Terminal'
  const Icon = params.target ? File : SquareTerminal
  useEffect(() => api.setTitle(`${title}, for ${owner}`), [api, title, owner])

  return (
    <TabContent api={api} tooltip={`${title}\n${owner}`}>
      <Icon size={14} />
      <span className="truncate">
        {title} <span className={styles.owner}>{owner}</span>
      </span>
    </TabContent>
  )
}
