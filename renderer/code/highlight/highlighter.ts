import { linesOf } from '../pieces/line-cutter.ts'
import { callsTo } from '../worker-calls.ts'
import type { Runs } from './palette.ts'
import type { TokenizeRequest } from './tokenize.ts'

/** The colours of each line of `text`. */
export interface Colors {
  readonly text: string
  readonly lines: readonly Runs[]
}

const tokenize = callsTo<TokenizeRequest, Runs[] | null>(
  () => new Worker(new URL('./worker.ts', import.meta.url), { type: 'module', name: 'highlight' }),
)

/** Short blocks that were coloured lately, so that they do not blink when their row comes back. */
const recent = new Map<string, readonly Runs[]>()
const recentCount = 64

/** While text streams, new colours wait this long to share a frame with the next text. */
const shareFrameMs = 80

let lastDocument = 0

/** Colours the pieces of one document in a worker: in order, only as far as they are wanted, and each line once. */
export class Highlighter {
  readonly #document = ++lastDocument
  readonly #listeners = new Set<() => void>()
  readonly #colors: Colors[] = []
  #language: string
  #pieces: readonly string[] = []
  #streaming = false
  #wanted = -1
  #busy = false
  #known = false
  #timer: number | undefined

  /** `language` is a name, a file extension or a path. */
  constructor(language: string) {
    const name =
      language
        .split(/[./\\]/)
        .at(-1)
        ?.toLowerCase() ?? ''
    this.#language = /^(te?xt|plain(text)?)$/.test(name) ? '' : name
  }

  readonly subscribe = (listener: () => void): (() => void) => {
    this.#listeners.add(listener)
    return () => this.#listeners.delete(listener)
  }

  colorsOf(piece: number): Colors | undefined {
    return this.#colors[piece]
  }

  want(piece: number): void {
    this.#wanted = Math.max(this.#wanted, piece)
    void this.#work()
  }

  update(pieces: readonly string[], streaming: boolean): void {
    this.#pieces = pieces
    this.#streaming = streaming
    if (this.#timer !== undefined) this.#notify()
    void this.#work()
  }

  release(): void {
    this.#pieces = []
    clearTimeout(this.#timer)
    if (this.#known) tokenize({ document: this.#document, language: '', piece: 0, from: 0 }).catch(reportError)
    this.#known = false
  }

  #notify(): void {
    clearTimeout(this.#timer)
    this.#timer = undefined
    for (const listener of this.#listeners) listener()
  }

  async #work(): Promise<void> {
    if (this.#busy || !this.#language) return
    const piece = this.#pieces.findIndex((text, at) => text !== this.#colors[at]?.text)
    const text = this.#pieces[piece]
    if (text === undefined || piece > this.#wanted) return

    const key = this.#pieces.length === 1 && !this.#streaming ? `${this.#language} ${text}` : undefined
    this.#busy = true
    const lines = (key && recent.get(key)) || (await this.#tokenize(piece, text))
    this.#busy = false
    if (!lines) {
      this.#language = ''
      return
    }
    if (key) remember(key, lines)
    this.#colors.splice(piece, Infinity, { text, lines })
    if (this.#streaming) this.#timer ??= setTimeout(() => this.#notify(), shareFrameMs)
    else this.#notify()
    void this.#work()
  }

  async #tokenize(piece: number, text: string): Promise<readonly Runs[] | undefined> {
    const earlier = this.#colors[piece]
    // The last line that was coloured may have grown.
    const kept = this.#known && earlier && text.startsWith(earlier.text) ? earlier.lines.slice(0, -1) : []
    const from = kept.length
    this.#known = true
    const request = { document: this.#document, language: this.#language, piece, from }
    const added = await tokenize({ ...request, lines: linesOf(text).slice(from) }).catch(console.warn)
    return added ? [...kept, ...added] : undefined
  }
}

function remember(key: string, lines: readonly Runs[]): void {
  recent.delete(key)
  recent.set(key, lines)
  const [oldest = ''] = recent.keys()
  if (recent.size > recentCount) recent.delete(oldest)
}
