import type { Terminal } from '@xterm/xterm'
import { type ReactNode, useEffect, useRef } from 'react'
import { call } from '../connection/index.ts'
import { attempt } from '../ui/index.ts'
import styles from './terminal.module.css'
import { createTerminal } from './xterm.ts'

interface LoginTerminalProps {
  readonly agent: string
  /** All that the login has printed. */
  readonly output: string
  readonly columns: number
  readonly rows: number
}

export default function LoginTerminal({ agent, output, columns, rows }: LoginTerminalProps): ReactNode {
  const box = useRef<HTMLDivElement>(null)
  const shown = useRef<{ terminal: Terminal; length: number }>(undefined)

  useEffect(() => {
    const element = box.current
    if (!element) return undefined
    const terminal = createTerminal(element, { cols: columns, rows, screenReaderMode: true })
    // The browser keeps the keys that leave the terminal and that paste into it.
    terminal.attachCustomKeyEventHandler(
      ({ key, shiftKey, ctrlKey }) => !((key === 'Tab' && shiftKey) || (key === 'v' && ctrlKey)),
    )
    terminal.onData((text) => attempt(() => call('agents.loginInput', { agent, text })))
    terminal.focus()
    shown.current = { terminal, length: 0 }
    return () => terminal.dispose()
  }, [agent, columns, rows])

  useEffect(() => {
    if (!shown.current) return
    shown.current.terminal.write(output.slice(shown.current.length))
    shown.current.length = output.length
  }, [output])

  return <div ref={box} className={styles.login} />
}
