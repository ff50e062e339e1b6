import { type ITheme, Terminal } from '@xterm/xterm'
import '@xterm/xterm/css/xterm.css'
import { type ReactNode, useEffect, useRef } from 'react'
import { call } from '../connection/index.ts'
import { attempt } from '../ui/index.ts'
import styles from './agents.module.css'

interface LoginTerminalProps {
  readonly agent: string
  /** All that the login has printed. */
  readonly output: string
  readonly columns: number
  readonly rows: number
}

function themeOf(box: HTMLElement): ITheme {
  const { color, backgroundColor } = getComputedStyle(box)
  return { foreground: color, cursor: color, background: backgroundColor, selectionBackground: '#8288ff55' }
}

export default function LoginTerminal({ agent, output, columns, rows }: LoginTerminalProps): ReactNode {
  const box = useRef<HTMLDivElement>(null)
  const shown = useRef<{ terminal: Terminal; length: number }>(undefined)

  useEffect(() => {
    const element = box.current
    if (!element) return undefined
    const terminal = new Terminal({
      cols: columns,
      rows,
      fontFamily: getComputedStyle(element).fontFamily,
      fontSize: 12,
      screenReaderMode: true,
      linkHandler: { activate: (_, address) => window.open(address, '_blank', 'noreferrer') },
      minimumContrastRatio: 4.5,
      theme: themeOf(element),
    })
    // The browser keeps the keys that leave the terminal and that paste into it.
    terminal.attachCustomKeyEventHandler(
      ({ key, shiftKey, ctrlKey }) => !((key === 'Tab' && shiftKey) || (key === 'v' && ctrlKey)),
    )
    terminal.onData((text) => attempt(() => call('agents.loginInput', { agent, text })))
    terminal.open(element)
    terminal.focus()
    shown.current = { terminal, length: 0 }
    const themeChanges = new MutationObserver(() => (terminal.options.theme = themeOf(element)))
    themeChanges.observe(document.documentElement, { attributeFilter: ['data-theme'] })
    return () => {
      themeChanges.disconnect()
      terminal.dispose()
    }
  }, [agent, columns, rows])

  useEffect(() => {
    if (!shown.current) return
    shown.current.terminal.write(output.slice(shown.current.length))
    shown.current.length = output.length
  }, [output])

  return <div ref={box} className={styles.terminal} />
}
