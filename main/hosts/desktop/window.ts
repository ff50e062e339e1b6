import { homedir } from 'node:os'
import { dirname } from 'node:path'
import { BrowserWindow, dialog, nativeTheme } from 'electron'
import type { Settings } from '../../../common/settings.ts'
import { confine } from './confine.ts'
import { offerContextMenu } from './context-menu.ts'
import { readWindowState, saveWindowState, visibleBounds } from './window-state.ts'

const CRASH_LOOP_MS = 3000

/** Everything that the window shows is held by main, so a reload brings it all back. */
function reloadAfterCrash(window: BrowserWindow): void {
  let lastCrash = 0
  window.webContents.on('render-process-gone', (_, { reason }) => {
    if (reason === 'clean-exit' || window.isDestroyed()) return
    const looping = Date.now() - lastCrash < CRASH_LOOP_MS
    lastCrash = Date.now()
    const asked = looping
      ? dialog.showMessageBox(window, {
          type: 'error',
          message: 'The window keeps crashing.',
          detail: `Cause: ${reason}. Your sessions go on, and nothing is lost.`,
          buttons: ['Reload'],
        })
      : Promise.resolve()
    void asked.then(() => window.reload())
  })
}

export function openWindow(url: string, preload?: string): BrowserWindow {
  const state = readWindowState()
  nativeTheme.themeSource = state.theme ?? 'system'
  const window = new BrowserWindow({
    width: 1360,
    height: 860,
    ...visibleBounds(state),
    minWidth: 720,
    minHeight: 480,
    title: 'Weft',
    backgroundColor: nativeTheme.shouldUseDarkColors ? '#18191d' : '#ffffff',
    webPreferences: { preload, sandbox: true, contextIsolation: true, nodeIntegration: false },
  })
  const { webContents } = window
  if (state.maximized) window.maximize()
  webContents.once('did-finish-load', () => webContents.setZoomLevel(state.zoom ?? 0))
  window.on('close', () =>
    saveWindowState({
      bounds: window.getNormalBounds(),
      maximized: window.isMaximized(),
      zoom: webContents.getZoomLevel(),
    }),
  )
  confine(webContents, url)
  offerContextMenu(webContents)
  reloadAfterCrash(window)
  void window.loadURL(url)
  return window
}

/** Native menus and dialogs follow the theme too. */
export function applyTheme(theme: Settings['theme'] = 'system'): void {
  if (nativeTheme.themeSource === theme) return
  nativeTheme.themeSource = theme
  saveWindowState({ theme })
}

export function bringToFront(window: BrowserWindow): void {
  if (window.isMinimized()) window.restore()
  window.show()
  window.focus()
}

let pickedIn = homedir()

/** Without a place to start from, the system's picker opens in Downloads. */
export async function pickFolder(window: BrowserWindow): Promise<string | null> {
  const { filePaths } = await dialog.showOpenDialog(window, {
    defaultPath: pickedIn,
    properties: ['openDirectory', 'createDirectory'],
  })
  if (filePaths[0]) pickedIn = dirname(filePaths[0])
  return filePaths[0] ?? null
}
