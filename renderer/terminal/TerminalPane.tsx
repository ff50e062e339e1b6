import type { Terminal } from '@xterm/xterm'
import { MessageSquarePlus } from 'lucide-react'
import { type ReactNode, useEffect, useRef, useState } from 'react'
import { commandIds } from '../../common/commands.ts'
import { fenced } from '../../common/markdown/fenced.ts'
import { SCROLLBACK_LINES } from '../../common/terminal.ts'
import {
  addToDraft,
  closePane,
  openSession,
  sessionOfPane,
  setPane,
  shortcutOf,
  useArrangement,
  usePane,
} from '../app/index.ts'
import { call } from '../connection/index.ts'
import { attempt, Banner, Button, isMac, matchesShortcut } from '../ui/index.ts'
import { connectTerminal } from './connect.ts'
import styles from './terminal.module.css'
import { createTerminal } from './xterm.ts'

const SEND_SHORTCUT = 'Mod+Shift+Enter'
/** The shell keeps these, such as Ctrl+W and Ctrl+L, though the window has commands on them. */
const SHELL_KEY = isMac ? /^$/ : /^Mod\+[A-Z\\/]$/

function isForWindow(event: KeyboardEvent): boolean {
  const shortcuts = commandIds.flatMap((id) => shortcutOf(id) ?? []).filter((shortcut) => !SHELL_KEY.test(shortcut))
  // F2 is used by programs such as htop. Ctrl+Shift+V is left to the browser, which pastes.
  return event.key !== 'F2' && [...shortcuts, 'Ctrl+Shift+V'].some((shortcut) => matchesShortcut(event, shortcut))
}

const copy = (terminal: Terminal): Promise<void> => navigator.clipboard.writeText(terminal.getSelection())

/** The selection goes into the message box, where the user can add a question to it. */
function sendSelection(terminal: Terminal, paneId: string): void {
  const text = terminal.getSelection().trimEnd()
  if (!text) return
  addToDraft(sessionOfPane(paneId), `From my terminal:\n${fenced(text)}\n`)
  terminal.clearSelection()
  openSession(sessionOfPane(paneId))
}

/** Gives false for a key that the shell must not get. */
function handleKey(event: KeyboardEvent, terminal: Terminal, paneId: string): boolean {
  const own = { 'Ctrl+Shift+C': () => copy(terminal), [SEND_SHORTCUT]: () => sendSelection(terminal, paneId) }
  const action = Object.entries(own).find(([shortcut]) => matchesShortcut(event, shortcut))?.[1]
  if (!action) return !isForWindow(event)
  event.preventDefault()
  if (event.type === 'keydown') attempt(action)
  return false
}

export default function TerminalPane({ paneId }: { readonly paneId: string }): ReactNode {
  const box = useRef<HTMLDivElement>(null)
  const [terminal, setTerminal] = useState<Terminal>()
  const [selected, setSelected] = useState(false)
  const [ended, setEnded] = useState<string>()
  const [round, setRound] = useState(0)
  const screenReaderMode = useArrangement((state) => state.terminalForScreenReader)

  useEffect(() => {
    if (!box.current) return undefined
    const created = createTerminal(box.current, { scrollback: SCROLLBACK_LINES, screenReaderMode })
    created.attachCustomKeyEventHandler((event) => handleKey(event, created, paneId))
    created.onSelectionChange(() => setSelected(created.hasSelection()))
    const disconnect = connectTerminal(paneId, created, box.current, {
      onExit: (status) => (status === 0 ? closePane(paneId) : setEnded(`The shell exited with status ${status}.`)),
      onError: ({ message }) => setEnded(message),
    })
    setTerminal(created)
    return () => {
      setTerminal(undefined)
      disconnect()
      created.dispose()
    }
  }, [paneId, round, screenReaderMode])

  const wantsFocus = usePane(paneId, 'wantsFocus')
  useEffect(() => {
    if (!wantsFocus || !terminal?.element?.isConnected) return
    terminal.focus()
    setPane(paneId, { wantsFocus: false })
  }, [paneId, terminal, wantsFocus])

  async function restart(): Promise<void> {
    await call('terminal.close', { id: paneId })
    setEnded(undefined)
    setTerminal(undefined)
    setRound(round + 1)
    setPane(paneId, { wantsFocus: true })
  }

  return (
    <div role="group" aria-label="Terminal" className={styles.pane}>
      <div ref={box} className={styles.screen} />
      {selected && terminal && (
        <Button
          size="small"
          icon={MessageSquarePlus}
          className={styles.send}
          data-tooltip="Put the selection in the message box"
          data-shortcut={SEND_SHORTCUT}
          onClick={() => sendSelection(terminal, paneId)}
        >
          Send to the agent
        </Button>
      )}
      {ended && (
        <Banner
          className={styles.ended}
          actions={
            <Button size="small" onClick={() => attempt(restart)}>
              Start again
            </Button>
          }
        >
          {ended}
        </Banner>
      )}
    </div>
  )
}
