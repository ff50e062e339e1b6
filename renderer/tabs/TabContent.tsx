import type { DockviewPanelApi } from 'dockview-react'
import { X } from 'lucide-react'
import type { MouseEvent, ReactNode, Ref } from 'react'
import { setPane } from '../app/index.ts'
import styles from './Tabs.module.css'

interface TabContentProps {
  readonly api: DockviewPanelApi
  readonly tooltip: string
  readonly ref?: Ref<HTMLDivElement>
  readonly children: ReactNode
}

/** What is inside a tab. Dockview makes the element with role `tab`, and names it after the panel's title. */
export function TabContent({ api, tooltip, ref, children }: TabContentProps): ReactNode {
  function close(event: MouseEvent): void {
    event.stopPropagation()
    api.close()
  }

  return (
    <div
      ref={ref}
      className={styles.tab}
      data-tooltip={tooltip}
      onClick={() => setPane(api.id, { wantsFocus: true })}
      onAuxClick={(event) => event.button === 1 && close(event)}
    >
      {children}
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
