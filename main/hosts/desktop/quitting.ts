import { app, type BrowserWindow, dialog } from 'electron'
import type { Backend } from './backend.ts'

async function mayEnd(window: BrowserWindow, turns: number): Promise<boolean> {
  const { response } = await dialog.showMessageBox(window, {
    type: 'warning',
    message: turns === 1 ? 'An agent is still working.' : `${turns} agents are still working.`,
    detail: 'Quitting stops them. What they have said so far is kept, and the sessions can be continued.',
    buttons: ['Keep Working', 'Quit'],
    defaultId: 0,
    cancelId: 0,
  })
  return response === 1
}

/** Closing the window quits: after a warning if turns run, and only once the agents have ended. */
export function guardQuit(window: BrowserWindow, backend: Backend): void {
  let agreed = false

  // Quitting closes the window first, so this covers both.
  window.on('close', (event) => {
    const turns = backend.runningTurns()
    if (agreed || turns === 0) return
    event.preventDefault()
    void mayEnd(window, turns).then((yes) => (agreed = yes) && app.quit())
  })
  app.on('window-all-closed', () => app.quit())
  app.on('will-quit', (event) => {
    event.preventDefault()
    void backend.stop().finally(() => app.exit())
  })
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) {
    process.on(signal, () => {
      agreed = true
      app.quit()
    })
  }
}
