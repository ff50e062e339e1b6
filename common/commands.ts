export type MenuName = 'File' | 'Edit' | 'View' | 'Session' | 'Window' | 'Help'

export interface WindowCommand {
  readonly title: string
  readonly menu: MenuName
  /** `Mod` is Command on a Mac and Control elsewhere. */
  readonly shortcut?: string
  /** Used in the browser host, where the browser keeps `shortcut` for itself. `Alt` is Control on a Mac. */
  readonly browserShortcut?: string
}

const table = {
  'session.new': { title: 'New session…', menu: 'File', shortcut: 'Mod+T', browserShortcut: 'Alt+T' },
  'session.fanOut': {
    title: 'Send one prompt to several agents…',
    menu: 'File',
    shortcut: 'Mod+Shift+N',
    browserShortcut: 'Alt+Shift+N',
  },
  'file.goTo': { title: 'Go to file…', menu: 'File', shortcut: 'Mod+P' },
  'tab.close': { title: 'Close tab', menu: 'File', shortcut: 'Mod+W', browserShortcut: 'Alt+W' },
  'tab.closeOthers': { title: 'Close other tabs', menu: 'File' },
  'tab.reopen': { title: 'Reopen closed tab', menu: 'File', shortcut: 'Mod+Shift+T', browserShortcut: 'Alt+Shift+T' },
  'host.connect': { title: 'Connect to a host…', menu: 'File' },
  'host.stop': { title: 'Stop Weft on this host…', menu: 'File' },
  'view.settings': { title: 'Settings', menu: 'File', shortcut: 'Mod+,' },

  'session.find': { title: 'Find in session', menu: 'Edit', shortcut: 'Mod+F' },
  'view.history': { title: 'Search history', menu: 'Edit', shortcut: 'Mod+Shift+F' },

  'view.palette': { title: 'Command palette', menu: 'View', shortcut: 'Mod+K' },
  'view.tasks': { title: 'Tasks', menu: 'View', shortcut: 'Mod+Shift+K', browserShortcut: 'Alt+K' },
  'view.inbox': { title: 'Approvals inbox', menu: 'View', shortcut: 'Mod+Shift+A', browserShortcut: 'Alt+A' },
  'view.audit': { title: 'Audit log', menu: 'View' },
  'view.sidebar': { title: 'Show or hide the sidebar', menu: 'View', shortcut: 'Mod+B' },
  'terminal.toggle': { title: 'Terminal', menu: 'View', shortcut: 'Ctrl+`' },
  'terminal.new': { title: 'New terminal', menu: 'View', shortcut: 'Ctrl+Shift+`' },
  'terminal.screenReader': { title: 'Read terminals with a screen reader', menu: 'View' },
  'side.changes': { title: 'Changes', menu: 'View', shortcut: 'Mod+Shift+G' },
  'side.outline': { title: 'Outline', menu: 'View', shortcut: 'Mod+Shift+O' },
  'side.summary': { title: 'Summary', menu: 'View' },
  'side.inspector': { title: 'Inspect the connection', menu: 'View' },

  'session.compose': { title: 'Go to the message box', menu: 'Session', shortcut: 'Mod+L', browserShortcut: 'Alt+L' },
  'session.approval': { title: 'Go to the waiting request', menu: 'Session', shortcut: 'Mod+J' },
  'session.stop': { title: 'Stop the turn', menu: 'Session', shortcut: 'Mod+.' },
  'session.stopAll': { title: 'Stop all agents', menu: 'Session', shortcut: 'Mod+Shift+.' },
  'session.replay': { title: 'Replay', menu: 'Session', shortcut: 'Mod+Shift+Y' },
  'session.rename': { title: 'Rename session…', menu: 'Session', shortcut: 'F2' },

  'tab.next': { title: 'Next tab', menu: 'Window', shortcut: 'Ctrl+Tab', browserShortcut: 'Alt+]' },
  'tab.previous': { title: 'Previous tab', menu: 'Window', shortcut: 'Ctrl+Shift+Tab', browserShortcut: 'Alt+[' },
  'tab.moveRight': {
    title: 'Move tab right',
    menu: 'Window',
    shortcut: 'Ctrl+Shift+PageDown',
    browserShortcut: 'Alt+Shift+]',
  },
  'tab.moveLeft': {
    title: 'Move tab left',
    menu: 'Window',
    shortcut: 'Ctrl+Shift+PageUp',
    browserShortcut: 'Alt+Shift+[',
  },
  'pane.splitRight': { title: 'Split right', menu: 'Window', shortcut: 'Mod+\\' },
  'pane.splitDown': { title: 'Split down', menu: 'Window', shortcut: 'Mod+Shift+\\' },
  'pane.next': { title: 'Next pane', menu: 'Window', shortcut: 'F6' },
  'pane.previous': { title: 'Previous pane', menu: 'Window', shortcut: 'Shift+F6' },
  'pane.maximize': { title: 'Maximise or restore the pane', menu: 'Window', shortcut: 'Mod+Shift+M' },
  'pane.joinAll': { title: 'Join all panes', menu: 'Window' },

  'help.shortcuts': { title: 'Keyboard shortcuts', menu: 'Help', shortcut: 'Mod+/' },
  'help.tour': { title: 'Take the tour', menu: 'Help' },
} satisfies Record<string, WindowCommand>

export type CommandId = keyof typeof table

/** What the window can do, in menu order. The native menus, the palette and the list of shortcuts all read this. */
export const windowCommands: Readonly<Record<CommandId, WindowCommand>> = table

export const commandIds = Object.keys(table) as readonly CommandId[]
