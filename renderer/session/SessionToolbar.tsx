import { Ellipsis, FileDiff, ListTree, Play, SquareTerminal } from 'lucide-react'
import type { ReactNode } from 'react'
import { CommandButton, getSession, usePane } from '../app/index.ts'
import { IconButton, Menu } from '../ui/index.ts'
import { sessionMenu } from './session-menu.ts'
import styles from './SessionPane.module.css'

/** The buttons at the end of a pane's row of tabs. */
export function SessionToolbar({ sessionId }: { readonly sessionId: string }): ReactNode {
  const side = usePane(sessionId, 'side')
  const replay = usePane(sessionId, 'replay')
  return (
    <>
      <CommandButton command="session.replay" icon={Play} aria-pressed={!!replay} className={styles.whenWide} />
      <CommandButton
        command="side.outline"
        icon={ListTree}
        aria-pressed={side === 'outline'}
        className={styles.whenWide}
      />
      <CommandButton command="terminal.toggle" icon={SquareTerminal} className={styles.whenRoomy} />
      <CommandButton
        command="side.changes"
        icon={FileDiff}
        aria-pressed={side === 'changes'}
        className={styles.whenRoomy}
      />
      <Menu
        trigger={<IconButton size="small" icon={Ellipsis} label="Session actions" />}
        items={() => {
          const session = getSession(sessionId)
          return session ? sessionMenu(session) : []
        }}
      />
    </>
  )
}
