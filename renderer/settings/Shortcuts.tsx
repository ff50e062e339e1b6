import type { ReactNode } from 'react'
import { commandIds, windowCommands } from '../../common/commands.ts'
import { shortcutOf } from '../app/index.ts'
import { Dialog, Kbd } from '../ui/index.ts'
import styles from './Settings.module.css'

type Line = readonly [title: string, shortcut: string]

const inMenus = (...menus: readonly string[]): Line[] =>
  commandIds.flatMap((id) => {
    const shortcut = shortcutOf(id)
    return shortcut && menus.includes(windowCommands[id].menu)
      ? [[windowCommands[id].title.replace('…', ''), shortcut] as const]
      : []
  })

const groups: Readonly<Record<string, readonly Line[]>> = {
  Window: inMenus('File', 'View', 'Help'),
  'Message box': [
    ['Send, or queue during a turn', 'Enter'],
    ['New line', 'Shift+Enter'],
    ['Earlier prompts', 'Up'],
    ['Mention a file', '@'],
    ['The agent’s commands', '/'],
  ],
  Session: inMenus('Session', 'Edit'),
  'In an approval card': [
    ['Allow', 'Y'],
    ['Allow for this session', 'S'],
    ['Always allow', 'A'],
    ['Reject', 'N'],
    ['Reject with a note', 'W'],
  ],
  'Tabs and panes': [...inMenus('Window'), ['Go to a tab', 'Mod+1…9']],
}

export function ShortcutList(): ReactNode {
  return (
    <div className={styles.shortcuts}>
      {Object.entries(groups).map(([title, lines]) => (
        <div key={title} role="group" aria-label={title}>
          <p aria-hidden>{title}</p>
          <dl>
            {lines.map(([action, shortcut]) => (
              <div key={action}>
                <dt>{action}</dt>
                <dd>
                  <Kbd boxed shortcut={shortcut} />
                </dd>
              </div>
            ))}
          </dl>
        </div>
      ))}
    </div>
  )
}

export const ShortcutsDialog = ({ onClose }: { readonly onClose: () => void }): ReactNode => (
  <Dialog title="Keyboard shortcuts" size="large" onClose={onClose}>
    <div tabIndex={0} className={styles.quietFocus}>
      <ShortcutList />
    </div>
  </Dialog>
)
