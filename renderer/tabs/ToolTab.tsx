import type { IDockviewPanelHeaderProps } from 'dockview-react'
import { File, SquareTerminal, X } from 'lucide-react'
import { type MouseEvent, type ReactNode, useEffect } from 'react'
import { type FileTarget, sessionOfPane, sessionTitle, setPane, useSession } from '../app/index.ts'
import styles from './Tabs.module.css'

/** What is inside the tab of a terminal or a file. */
export function ToolTab({ api, params }: IDockviewPanelHeaderProps<{ target?: FileTarget }>): ReactNode {
  const owner = sessionTitle(useSession(sessionOfPane(api.id)))
  const title = params.target?.path.split(/[/\\]/).at(-1) ?? 'Terminal'
  const Icon = params.target ? File : SquareTerminal
  useEffect(() => api.setTitle(`${title}, for ${owner}`), [api, title, owner])

  function close(event: MouseEvent): void {
    event.stopPropagation()
    api.close()
  }

  return (
    <div
      className={styles.tab}
      data-tooltip={`${title}\n${owner}`}
      onClick={() => setPane(api.id, { wantsFocus: true })}
      onAuxClick={(event) => event.button === 1 && close(event)}
    >
      <Icon size={14} />
      <span className="truncate">
        {title} <span className={styles.owner}>{owner}</span>
      </span>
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
