import { spawn } from 'node:child_process'
import { app, dialog } from 'electron'
import { messageOf } from '../../../common/errors.ts'
import { MENU_COMMAND } from '../../../common/link.ts'
import { printable } from '../cli/command.ts'
import { openGateway } from '../remote/gateway.ts'
import { RemoteLink } from '../remote/link.ts'
import { installMenu } from './menu.ts'
import { bringToFront, openWindow } from './window.ts'

/** A window on another machine is an app of its own, which has no services and no preload for its page to reach. */
export function launchRemoteWindow(host: string): void {
  const before = process.defaultApp ? [app.getAppPath()] : []
  const flags = app.commandLine.hasSwitch('no-sandbox') ? ['--no-sandbox'] : []
  const program = process.env.APPIMAGE ?? process.execPath
  spawn(program, [...before, ...flags, `--remote-host=${host}`], { detached: true, stdio: 'ignore' }).unref()
}

export async function showRemoteWindow(host: string, folder: string | undefined): Promise<void> {
  const link = new RemoteLink(host)
  process.on('exit', () => link.close())
  let url: string
  try {
    url = await openGateway(link, folder)
  } catch (error) {
    link.close()
    if (process.stderr.isTTY) console.error(printable(`weft: ${messageOf(error)}`))
    else {
      const hint = `If ssh must ask you something, run \`weft remote ${host}\` in a terminal.`
      dialog.showErrorBox(`Weft cannot connect to ${host}`, `${messageOf(error)}\n\n${hint}`)
    }
    return app.exit(1)
  }
  const window = openWindow(url)
  installMenu((command) => {
    const event = `new CustomEvent('${MENU_COMMAND}', { detail: '${command}' })`
    void window.webContents.executeJavaScript(`dispatchEvent(${event})`)
  })
  link.closed.addEventListener('abort', () => app.quit())
  app.on('window-all-closed', () => link.close())
  app.on('second-instance', () => bringToFront(window))
}
