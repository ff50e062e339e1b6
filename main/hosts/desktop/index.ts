import { spawnSync } from 'node:child_process'
import { mkdirSync } from 'node:fs'
import { join, resolve } from 'node:path'
import { app, dialog, session } from 'electron'
import { messageOf } from '../../../common/errors.ts'
import { isFolder } from '../../paths.ts'
import { dataFolderPath } from '../../storage/data-folder.ts'
import { Installation } from '../../storage/installation.ts'
import { APP_URL, declareAppScheme, serveAppScheme } from './app-scheme.ts'
import { startBackend } from './backend.ts'
import { limitPermissions } from './confine.ts'
import { installMenu } from './menu.ts'
import { grantPorts } from './ports.ts'
import { guardQuit } from './quitting.ts'
import { showRemoteWindow } from './remote-window.ts'
import { applySpellCheck } from './spelling.ts'
import { bringToFront, openWindow } from './window.ts'

// Electron would take a project's .asar file for a folder.
process.noAsar = true

/** As in electron-builder.yml. Windows shows notifications only for the id of an installed shortcut. */
const APP_ID = 'dev.weft.app'

/** When the app is not packaged, its own folder comes first. */
const words = process.argv
  .slice(1)
  .filter((word) => !word.startsWith('-'))
  .slice(process.defaultApp ? 1 : 0)

/** Chromium's files and its single-instance lock belong to the profile, so that two profiles make two apps. */
async function becomeApp(profile: string, folder = ''): Promise<boolean> {
  mkdirSync(profile, { recursive: true, mode: 0o700 })
  app.setPath('userData', profile)
  if (!app.requestSingleInstanceLock({ folder })) return false
  if (process.platform === 'win32') app.setAppUserModelId(app.isPackaged ? APP_ID : process.execPath)
  declareAppScheme()
  await app.whenReady()
  applySpellCheck()
  limitPermissions(session.defaultSession)
  return true
}

async function startLocal(dataFolder: string): Promise<void> {
  const folder = words[0] && isFolder(words[0]) ? resolve(words[0]) : undefined
  // macOS tells of a folder that is dropped on the icon, even before the app is ready.
  const early = folder ? [folder] : []
  let offer = (path: string): unknown => early.push(path)
  app.on('open-file', (event, path) => {
    event.preventDefault()
    if (isFolder(path)) offer(path)
  })
  if (!(await becomeApp(join(dataFolder, 'desktop'), folder))) return app.quit()

  const { renderer, preload } = Installation.defaultValue()
  serveAppScheme(renderer)
  const window = openWindow(APP_URL, preload)
  const backend = startBackend(dataFolder, window)
  grantPorts(backend.connected)
  installMenu((command) => backend.request({ command }))
  guardQuit(window, backend)

  offer = (path) => backend.request({ folder: path })
  early.forEach(offer)
  app.on('second-instance', (_event, _argv, _cwd, data) => {
    if (window.isDestroyed()) return
    const asked = data as { folder: string }
    if (asked.folder) offer(asked.folder)
    bringToFront(window)
  })
  await backend.connected
}

async function startRemote(dataFolder: string, host: string): Promise<void> {
  if (!(await becomeApp(join(dataFolder, 'desktop/hosts', encodeURIComponent(host))))) return app.quit()
  await showRemoteWindow(host, app.commandLine.getSwitchValue('remote-folder') || undefined)
}

/** A Linux package has this program as its only `weft`, so it hands commands such as `weft run` to the command line. */
const isCommand = (word = ''): boolean =>
  process.platform === 'linux' &&
  app.isPackaged &&
  (/^(--help|--version)$/.test(word) || (/^[a-z]+$/.test(word) && !isFolder(word)))

if (isCommand(process.argv[1])) {
  const args = [join(import.meta.dirname, 'weft.js'), ...process.argv.slice(1)]
  const env = { ...process.env, ELECTRON_RUN_AS_NODE: '1' }
  app.exit(spawnSync(process.execPath, args, { env, stdio: 'inherit' }).status ?? 1)
} else {
  const host = app.commandLine.getSwitchValue('remote-host')
  const started = host ? startRemote(dataFolderPath(), host) : startLocal(dataFolderPath())
  started.catch((error: unknown) => {
    dialog.showErrorBox('Weft cannot start', messageOf(error))
    app.exit(1)
  })
}
