import type { LucideIcon } from 'lucide-react'
import type { ComponentProps, ReactNode } from 'react'
import { type CommandId, windowCommands } from '../../common/commands.ts'
import { IconButton, type MenuEntry } from '../ui/index.ts'
import { runCommand, shortcutOf } from './commands.ts'

type Props = Omit<ComponentProps<typeof IconButton>, 'label' | 'command'> & {
  readonly command: CommandId
  readonly label?: string
}

/** An icon that runs a window command, and shows its shortcut in the tooltip. */
export function CommandButton({ command, label = windowCommands[command].title, ...rest }: Props): ReactNode {
  return (
    <IconButton
      size="small"
      label={label}
      shortcut={shortcutOf(command)}
      onClick={() => runCommand(command)}
      {...rest}
    />
  )
}

/** A menu entry with a window command's title and shortcut. */
export const commandEntry = (id: CommandId, icon?: LucideIcon, run = (): unknown => runCommand(id)): MenuEntry => ({
  label: windowCommands[id].title,
  icon,
  shortcut: shortcutOf(id),
  run,
})
