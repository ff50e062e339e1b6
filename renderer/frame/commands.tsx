import { commandIds, windowCommands } from '../../common/commands.ts'
import { MENU_COMMAND } from '../../common/link.ts'
import {
  type Behaviours,
  openView,
  registerCommands,
  runCommand,
  shortcutOf,
  shortPath,
  useArrangement,
} from '../app/index.ts'
import { goToRequest } from '../approvals/index.ts'
import { subscribe } from '../connection/index.ts'
import { fileCommands } from '../files/index.ts'
import { openFanOut, openNewSession, startTour } from '../new-session/index.ts'
import { Palette } from '../palette/index.ts'
import { openAuditLog } from '../permissions/index.ts'
import { remoteCommands } from '../remote/index.ts'
import { sessionCommands } from '../session/index.ts'
import { ShortcutsDialog } from '../settings/index.ts'
import { showTabAt, tabCommands } from '../tabs/index.ts'
import { terminalCommands } from '../terminal/index.ts'
import { isComposing, matchesShortcut, showDialog } from '../ui/index.ts'

const behaviours: Behaviours = {
  ...tabCommands,
  ...sessionCommands,
  ...remoteCommands,
  ...fileCommands,
  ...terminalCommands,
  'session.new': { run: () => openNewSession() },
  'session.fanOut': { run: () => openFanOut() },
  'session.approval': { run: goToRequest },
  'view.settings': { run: () => openView({ type: 'settings' }) },
  'view.history': { run: () => openView({ type: 'history' }) },
  'view.tasks': { run: () => openView({ type: 'tasks' }) },
  'view.inbox': { run: () => openView({ type: 'inbox' }) },
  'view.audit': { run: () => openAuditLog() },
  'view.palette': { run: () => showDialog((close) => <Palette onClose={close} />) },
  'view.sidebar': { run: () => useArrangement.setState((state) => ({ sidebarHidden: !state.sidebarHidden })) },
  'help.shortcuts': { run: () => showDialog((close) => <ShortcutsDialog onClose={close} />) },
  'help.tour': { run: startTour },
}

/** A dialog keeps the keyboard to itself, but nothing may stand between the user and Stop all. */
const isBlocked = (id: string): boolean => id !== 'session.stopAll' && document.querySelector('[data-modal]') !== null

const tabPlaces = [1, 2, 3, 4, 5, 6, 7, 8, 9]

function onKeyDown(event: KeyboardEvent): void {
  // A browser's autofill sends key events that have no key.
  if (!event.key) return
  const isPlainTyping = event.key.length === 1 && !event.ctrlKey && !event.metaKey && !event.altKey
  if (isPlainTyping || event.defaultPrevented || isComposing(event)) return
  const id = commandIds.find((candidate) => matchesShortcut(event, shortcutOf(candidate)))
  const place = tabPlaces.find((digit) => matchesShortcut(event, `Mod+${digit}`))
  if (isBlocked(id ?? '')) return
  if (place) showTabAt(place)
  if (place || (id && runCommand(id))) event.preventDefault()
}

const runFromMenu = (id: string): boolean => !isBlocked(id) && runCommand(id)

/** Connects the window's commands to the palette, the keyboard and the native menus. */
export function startCommands(): void {
  registerCommands(commandIds.map((id) => ({ id, title: windowCommands[id].title, ...behaviours[id] })))
  addEventListener('keydown', onKeyDown)
  addEventListener(MENU_COMMAND, (event) => runFromMenu((event as CustomEvent<string>).detail))
  subscribe('host.requests', () => ({}), {
    onValue(request) {
      if ('folder' in request) openNewSession({ folder: shortPath(request.folder) })
      else runFromMenu(request.command)
    },
  })
}
