import { Power, Server } from 'lucide-react'
import type { ReactNode } from 'react'
import { commandEntry } from '../app/index.ts'
import { Button, Menu } from '../ui/index.ts'
import { remoteHost } from './link.ts'
import styles from './Remote.module.css'

/** Names the machine that the window is on, unless that is this one. */
export function HostBadge({ narrow }: { readonly narrow: boolean }): ReactNode {
  if (remoteHost === undefined) return null
  return (
    <Menu
      trigger={
        <Button size="small" className={styles.badge} aria-label={`On ${remoteHost}`} data-tooltip={`On ${remoteHost}`}>
          <Server size={13} />
          {!narrow && <span className="truncate">{remoteHost}</span>}
        </Button>
      }
      items={[commandEntry('host.stop', Power)]}
    />
  )
}
