import { connected, followEnvironment, followSessions, followTasks, restoreArrangement } from '../app/index.ts'
import { followRequests } from '../approvals/index.ts'
import { forwardLinks } from '../remote/index.ts'
import { followTheme } from '../settings/index.ts'
import { activateOnce } from '../ui/index.ts'
import { startAddress } from './address.ts'
import { startAttention } from './attention.ts'
import { startCommands } from './commands.tsx'
import { startResting } from './rest.ts'

/** Starts all that lasts as long as the window. */
export function startWindow(): void {
  activateOnce()
  followTheme()
  followEnvironment()
  followSessions()
  followTasks()
  followRequests()
  void connected().then(restoreArrangement)
  startCommands()
  startAddress()
  startAttention()
  startResting()
  forwardLinks()

  // A file that is dropped beside a pane would otherwise replace the page.
  for (const type of ['dragover', 'drop'] as const) {
    addEventListener(type, (event) => event.dataTransfer?.types.includes('Files') && event.preventDefault())
  }
}
