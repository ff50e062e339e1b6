import {
  activeSessionId,
  type Behaviours,
  openSession,
  openToolPane,
  toolKindOf,
  toolPaneId,
  useArrangement,
  useNavigation,
} from '../app/index.ts'
import { toast } from '../ui/index.ts'

const newTerminalId = (sessionId: string): string => toolPaneId('terminal', sessionId, crypto.randomUUID())

/** Shows the session's terminal, and starts one if it has none. */
export function openTerminal(sessionId: string): void {
  const existing = useNavigation.getState().paneIds.find((id) => id.startsWith(toolPaneId('terminal', sessionId, '')))
  openToolPane(existing ?? newTerminalId(sessionId))
}

const enabled = (): boolean => activeSessionId() !== undefined

function toggleTerminal(): void {
  const inTerminal = toolKindOf(useNavigation.getState().activePaneId ?? '') === 'terminal'
  ;(inTerminal ? openSession : openTerminal)(activeSessionId() ?? '')
}

function toggleScreenReader(): void {
  const terminalForScreenReader = !useArrangement.getState().terminalForScreenReader
  useArrangement.setState({ terminalForScreenReader })
  toast(`Terminals are ${terminalForScreenReader ? 'now' : 'no longer'} read out by a screen reader.`)
}

export const terminalCommands = {
  'terminal.toggle': { enabled, run: toggleTerminal },
  'terminal.new': { enabled, run: () => openToolPane(newTerminalId(activeSessionId() ?? '')) },
  'terminal.screenReader': { run: toggleScreenReader },
} satisfies Partial<Behaviours>
