import { SerializeAddon } from '@xterm/addon-serialize'
import { Terminal } from '@xterm/headless'
import { SCROLLBACK_LINES, type TerminalEvent, type TerminalSize } from '../../common/terminal.ts'
import { isRunning, type Pty } from '../processes/index.ts'

/** The program is paused while this many characters are still to be drawn, here or in a window. */
const MAX_BEHIND = 512 * 1024
/** Output comes in pieces of 4 KB at most. Those that arrive within this time are sent as one. */
const GATHER_MS = 4
/** A viewer that draws nothing for this long, such as a frozen browser tab, no longer holds the program back. */
const VIEWER_PATIENCE_MS = 5000
const RECHECK_MS = 50

interface Viewer {
  readonly send: (event: TerminalEvent) => void
  /** Characters that were sent and are not yet drawn. */
  behind: number
  /** When it last drew something, or last had nothing to draw. */
  heardAt: number
  /** It gets no output, and a fresh screen once it has caught up. */
  stalled: boolean
}

/** What a terminal shows. Main emulates the terminal too, so that a window which reloads gets the screen as it is now. */
export class Screen {
  readonly #emulator: Terminal
  readonly #serializer = new SerializeAddon()
  readonly #viewers = new Map<string, Viewer>()
  #pty: Pty | undefined
  #gathered = ''
  #unparsed = 0
  #exit: TerminalEvent | undefined
  #whilePaused: NodeJS.Timeout | undefined

  constructor({ columns, rows }: TerminalSize) {
    this.#emulator = new Terminal({ cols: columns, rows, scrollback: SCROLLBACK_LINES, allowProposedApi: true })
    this.#emulator.loadAddon(this.#serializer)
    // A program may ask where the cursor is, and wait. A window answers that if one is watching.
    this.#emulator.onData((answer) => this.#liveViewers().length === 0 && this.type(answer))
  }

  connect(pty: Pty): void {
    this.#pty = pty
  }

  readonly onOutput = (text: string): void => {
    if (!this.#gathered) setTimeout(() => this.#flush(), GATHER_MS)
    this.#gathered += text
    this.#unparsed += text.length
    this.#pace()
  }

  readonly onExit = (status: number): void => {
    this.#pace()
    this.#pty = undefined
    this.#flush()
    this.#emulator.write('', () => {
      this.#exit = { type: 'exit', status }
      for (const { send } of this.#liveViewers()) send(this.#exit)
    })
  }

  type(text: string): void {
    this.#pty?.write(text)
  }

  resize({ columns, rows }: TerminalSize): void {
    this.#emulator.resize(columns, rows)
    if (this.#pty && isRunning(this.#pty.pid)) this.#pty.resize(columns, rows)
  }

  /** Sends the screen, and then all output until the returned function is called. */
  watch(id: string, send: Viewer['send']): () => void {
    const viewer = { send, behind: 0, heardAt: 0, stalled: false }
    this.#viewers.set(id, viewer)
    this.#sendScreen(viewer)
    return () => void this.#viewers.delete(id)
  }

  drawn(id: string, characters: number): void {
    const viewer = this.#viewers.get(id)
    if (!viewer) return
    viewer.behind -= characters
    viewer.heardAt = performance.now()
    if (viewer.stalled && viewer.behind <= 0) this.#sendScreen(viewer)
    this.#pace()
  }

  #liveViewers(): Viewer[] {
    return [...this.#viewers.values()].filter(({ stalled }) => !stalled)
  }

  #send(viewer: Viewer, event: TerminalEvent & { readonly text: string }): void {
    if (viewer.behind <= 0) viewer.heardAt = performance.now()
    viewer.behind += event.text.length
    viewer.send(event)
  }

  #sendScreen(viewer: Viewer): void {
    const { cols: columns, rows } = this.#emulator
    viewer.stalled = false
    this.#send(viewer, { type: 'screen', text: this.#serializer.serialize(), columns, rows })
    if (this.#exit) viewer.send(this.#exit)
  }

  /** Viewers get output only once it is parsed here, so that it follows on from any screen that they were sent. */
  #flush(): void {
    const text = this.#gathered
    if (!text) return
    this.#gathered = ''
    this.#emulator.write(text, () => {
      this.#unparsed -= text.length
      for (const viewer of this.#liveViewers()) this.#send(viewer, { type: 'output', text })
      this.#pace()
    })
  }

  #pace(): void {
    const far = this.#liveViewers().filter(({ behind }) => behind > MAX_BEHIND)
    for (const viewer of far) viewer.stalled = performance.now() - viewer.heardAt > VIEWER_PATIENCE_MS
    const behind = this.#unparsed > MAX_BEHIND || far.some(({ stalled }) => !stalled)
    // node-pty drops what is unread 200 ms after the program's exit, so an ended program is never held back.
    if (behind && this.#pty && isRunning(this.#pty.pid)) {
      this.#pty.pause()
      this.#whilePaused ??= setInterval(() => this.#pace(), RECHECK_MS)
    } else if (this.#whilePaused) {
      clearInterval(this.#whilePaused)
      this.#whilePaused = undefined
      this.#pty?.resume()
    }
  }
}
