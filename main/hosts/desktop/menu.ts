import { Menu, type MenuItemConstructorOptions as Item } from 'electron'
import { type CommandId, commandIds, type MenuName, windowCommands } from '../../../common/commands.ts'
import { spellCheckItem } from './spelling.ts'

const separator: Item = { type: 'separator' }
const roles = (...names: Item['role'][]): Item[] => names.map((role) => ({ role }))

export function installMenu(onCommand: (command: CommandId) => void): void {
  const mac = process.platform === 'darwin'

  // The page handles the keys itself, as it must in a browser. The menu only shows them.
  const commandsOf = (menu: MenuName): Item[] =>
    commandIds
      .filter((id) => windowCommands[id].menu === menu)
      .map((id) => ({
        id,
        label: windowCommands[id].title,
        accelerator: windowCommands[id].shortcut?.replace('Mod', 'CmdOrCtrl'),
        registerAccelerator: false,
        click: () => onCommand(id),
      }))

  const editing = [...roles('undo', 'redo'), separator, ...roles('cut', 'copy', 'paste', 'selectAll')]
  const viewing = [
    ...roles('zoomIn', 'zoomOut', 'resetZoom'),
    separator,
    ...roles('togglefullscreen', 'reload', 'toggleDevTools'),
  ]
  Menu.setApplicationMenu(
    Menu.buildFromTemplate([
      ...(mac ? roles('appMenu') : []),
      { label: '&File', submenu: [...commandsOf('File'), ...(mac ? [] : [separator, ...roles('quit')])] },
      { label: '&Edit', submenu: [...editing, separator, ...commandsOf('Edit'), separator, spellCheckItem()] },
      { label: '&View', submenu: [...commandsOf('View'), separator, ...viewing] },
      { label: '&Session', submenu: commandsOf('Session') },
      { label: '&Window', submenu: [...commandsOf('Window'), separator, ...roles('minimize')] },
      { label: '&Help', submenu: [...commandsOf('Help'), ...(mac ? [] : roles('about'))] },
    ]),
  )
}
