import { FitAddon } from '@xterm/addon-fit'
import type { Terminal } from '@xterm/xterm'
import type { WeftError } from '../../common/errors.ts'
import type { TerminalSize } from '../../common/terminal.ts'
import { sessionOfPane } from '../app/index.ts'
import { call, subscribe } from '../connection/index.ts'

/** Resets the terminal in its turn, after any output that is still waiting to be drawn. */
const FULL_RESET = '\x1bc'
const MAX_CELLS = 1000

interface Listeners {
  readonly onExit: (status: number) => void
  readonly onError: (error: WeftError) => void
}

/** While the connection is lost the window says so, and the screen is sent again when it is back. */
const ignore = (): void => {}

/** Ties a terminal in `box` to its shell in main, and keeps it as large as `box`, until the returned function is called. */
export function connectTerminal(
  id: string,
  terminal: Terminal,
  box: HTMLElement,
  { onExit, onError }: Listeners,
): () => void {
  const fitter = new FitAddon()
  terminal.loadAddon(fitter)
  const size = (): TerminalSize => ({
    columns: Math.min(terminal.cols, MAX_CELLS),
    rows: Math.min(terminal.rows, MAX_CELLS),
  })
  let viewer = ''
  let screenIsDrawn = false

  function fit(): void {
    if (!screenIsDrawn || box.clientHeight === 0) return
    fitter.fit()
    call('terminal.resize', { id, ...size() }).catch(ignore)
  }

  function draw(text: string, characters: number, then?: () => void): void {
    const drawn = { id, viewer, characters }
    terminal.write(text, () => {
      call('terminal.drawn', drawn).catch(ignore)
      then?.()
    })
  }

  if (box.clientHeight > 0) fitter.fit()
  const resizes = new ResizeObserver(fit)
  resizes.observe(box)
  terminal.onData((text) => void call('terminal.type', { id, text }).catch(ignore))

  const request = (): Record<'id' | 'sessionId' | 'viewer', string> & TerminalSize => {
    viewer = crypto.randomUUID()
    return { id, sessionId: sessionOfPane(id), viewer, ...size() }
  }
  const unsubscribe = subscribe('terminal.watch', request, {
    onError,
    onValue(event) {
      if (event.type === 'exit') return terminal.write('', () => onExit(event.status))
      if (event.type === 'output') return draw(event.text, event.text.length)
      // A screen is laid out for the size that it was taken at.
      screenIsDrawn = false
      terminal.resize(event.columns, event.rows)
      draw(FULL_RESET + event.text, event.text.length, () => {
        screenIsDrawn = true
        fit()
      })
    },
  })
  return () => {
    unsubscribe()
    resizes.disconnect()
  }
}
