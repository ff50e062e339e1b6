import { mkdirSync, statSync } from 'node:fs'
import { join, resolve } from 'node:path'
import { app, dialog, session } from 'electron'
import { messageOf } from '../../../common/errors.ts'
import { dataFolderPath } from '../../storage/data-folder.ts'
import { Installation } from '../../storage/installation.ts'
import { declareAppScheme, serveAppScheme } from './app-scheme.ts'
import { startBackend } from './backend.ts'
import { limitPermissions } from './confine.ts'
import { installMenu } from './menu.ts'
import { grantPorts } from './ports.ts'
import { guardQuit } from './quitting.ts'
import { applySpellCheck } from './spelling.ts'
import { bringToFront, openWindow } from './window.ts'

/** The folder named on the command line. When the app is not packaged, its own folder comes first. */
function folderArgument(): string | undefined {
  const words = process.argv.slice(1).filter((word) => !word.startsWith('-'))
  const folder = words[process.defaultApp ? 1 : 0]
  return folder && statSync(folder, { throwIfNoEntry: false })?.isDirectory() ? resolve(folder) : undefined
}

async function start(dataFolder: string): Promise<void> {
  // Chromium's files and its single-instance lock belong to the data folder, so that two data folders make two apps.
  const profile = join(dataFolder, 'desktop')
  mkdirSync(profile, { recursive: true, mode: 0o700 })
  app.setPath('userData', profile)
  const folder = folderArgument()
  if (!app.requestSingleInstanceLock({ folder: folder ?? '' })) return app.quit()
  declareAppScheme()
  await app.whenReady()

  const { renderer, preload } = Installation.defaultValue()
  applySpellCheck()
  limitPermissions(session.defaultSession)
  serveAppScheme(renderer)
  const window = openWindow(preload)
  const backend = startBackend(dataFolder, window)
  grantPorts(backend.connected)
  installMenu((command) => backend.request({ command }))
  guardQuit(window, backend)

  if (folder) backend.request({ folder })
  app.on('second-instance', (_event, _argv, _cwd, data) => {
    if (window.isDestroyed()) return
    const asked = data as { folder: string }
    if (asked.folder) backend.request(asked)
    bringToFront(window)
  })
  await backend.connected
}

start(dataFolderPath()).catch((error: unknown) => {
  dialog.showErrorBox('Weft cannot start', messageOf(error))
  app.exit(1)
})
