import { type CommandId, windowCommands } from '../../common/commands.ts'
import { attempt, isMac } from '../ui/index.ts'
import { inBrowser } from './environment.ts'

export interface Behaviour {
  readonly run: () => unknown
  /** Whether it applies now. By default it always does. */
  readonly enabled?: () => boolean
}

export type Behaviours = Readonly<Record<CommandId, Behaviour>>

export interface Command extends Behaviour {
  readonly id: CommandId
  readonly title: string
}

const registry = new Map<string, Command>()

export function registerCommands(commands: readonly Command[]): void {
  for (const command of commands) registry.set(command.id, command)
}

const isEnabled = (command: Command): boolean => command.enabled?.() ?? true

export const enabledCommands = (): readonly Command[] => [...registry.values()].filter(isEnabled)

/** Returns false when the command does not apply now. */
export function runCommand(id: string): boolean {
  const command = registry.get(id)
  if (!command || !isEnabled(command)) return false
  attempt(command.run)
  return true
}

/** The shortcut that works in this host. */
export function shortcutOf(id: CommandId): string | undefined {
  const { shortcut, browserShortcut } = windowCommands[id]
  if (!inBrowser || !browserShortcut) return shortcut
  // Option types characters on a Mac, and Control is free there.
  return isMac ? browserShortcut.replace('Alt', 'Ctrl') : browserShortcut
}
