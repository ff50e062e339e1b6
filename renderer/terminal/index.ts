import { onDemand } from '../ui/index.ts'

export { openTerminal, terminalCommands } from './commands.ts'
export { RunningCommands } from './RunningCommands.tsx'

export const TerminalPane = onDemand(() => import('./TerminalPane.tsx'), { prefetch: false })
export const LoginTerminal = onDemand(() => import('./LoginTerminal.tsx'), { prefetch: false })
