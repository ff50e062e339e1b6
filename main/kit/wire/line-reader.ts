import type { Readable } from 'node:stream'

const NEWLINE = 10
/** How long one stream may keep the event loop before the others get a turn. */
const SLICE_MS = 4

export interface LineReaderOptions {
  readonly maxLineBytes: number
  readonly onLine: (line: string) => void
  readonly onOverflow: () => void
}

/** Splits a stream into lines, and stops reading while anyone holds it, so that a flood waits in the writer. */
export class LineReader {
  readonly #input: Readable
  readonly #options: LineReaderOptions
  readonly #holders = new Set<object>()
  #unfinished: Buffer[] = []
  #unfinishedBytes = 0
  #sliceStart: number | undefined
  #state: 'reading' | 'draining' | 'discarding' = 'reading'

  constructor(input: Readable, options: LineReaderOptions) {
    this.#input = input
    this.#options = options
    input.on('data', (chunk: Buffer) => this.#read(chunk))
    input.on('end', () => this.#read(Buffer.of(NEWLINE)))
  }

  hold(holder: object): void {
    if (this.#state !== 'reading') return
    this.#holders.add(holder)
    this.#input.pause()
  }

  release(holder: object): void {
    if (this.#holders.delete(holder) && this.#holders.size === 0) this.#input.resume()
  }

  /** Reads what is left whoever holds it, for a writer that has gone. */
  drain(): void {
    if (this.#state === 'reading') this.#state = 'draining'
    this.#input.resume()
  }

  /** Keeps the pipe empty, so that the writer is not blocked on its way out. */
  discard(): void {
    this.#state = 'discarding'
    this.#unfinished = []
    this.#input.resume()
  }

  #read(chunk: Buffer): void {
    if (this.#state === 'discarding') return
    this.#startSlice()
    const first = chunk.indexOf(NEWLINE)
    if (this.#unfinishedBytes + (first < 0 ? chunk.length : first) > this.#options.maxLineBytes) return this.#overflow()
    if (first < 0) {
      this.#unfinished.push(chunk)
      this.#unfinishedBytes += chunk.length
      return
    }
    const end = chunk.lastIndexOf(NEWLINE) + 1
    const text = Buffer.concat([...this.#unfinished, chunk.subarray(0, end)]).toString()
    this.#unfinished = [chunk.subarray(end)]
    this.#unfinishedBytes = chunk.length - end
    this.#emit(text)
    if (performance.now() - (this.#sliceStart ?? 0) > SLICE_MS) this.hold(this)
  }

  #emit(text: string): void {
    for (let start = 0; start < text.length && this.#state !== 'discarding';) {
      const end = text.indexOf('\n', start)
      if (end - start > this.#options.maxLineBytes) return this.#overflow()
      if (end > start) this.#options.onLine(text.slice(start, end))
      start = end + 1
    }
  }

  #startSlice(): void {
    if (this.#sliceStart !== undefined) return
    this.#sliceStart = performance.now()
    setImmediate(() => {
      this.#sliceStart = undefined
      this.release(this)
    })
  }

  #overflow(): void {
    this.discard()
    this.#options.onOverflow()
  }
}
