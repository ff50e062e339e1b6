import type { ToolCallUpdate } from '@agentclientprotocol/sdk'
import { textContent } from './content.ts'

const DELTA_INTERVAL_MS = 30
const SNAPSHOT_INTERVAL_MS = 250
/** A client that takes no deltas gets the output again each time, so it gets only the end of it. */
const SNAPSHOT_LENGTH = 16_000

/** Sends a running tool's output, a few times a second at most. */
export class LiveOutput {
  readonly #asDeltas: boolean
  readonly #send: (fields: Partial<ToolCallUpdate>) => void
  #text = ''
  #timer?: NodeJS.Timeout

  constructor(asDeltas: boolean, send: (fields: Partial<ToolCallUpdate>) => void) {
    this.#asDeltas = asDeltas
    this.#send = send
  }

  add(text: string): void {
    this.#text = this.#asDeltas ? this.#text + text : (this.#text + text).slice(-SNAPSHOT_LENGTH)
    this.#timer ??= setTimeout(() => this.flush(), this.#asDeltas ? DELTA_INTERVAL_MS : SNAPSHOT_INTERVAL_MS)
  }

  flush(): void {
    if (!this.#timer) return
    clearTimeout(this.#timer)
    this.#timer = undefined
    if (!this.#asDeltas) return this.#send({ content: [textContent(this.#text)] })
    this.#send({ _meta: { terminal_output_delta: { data: this.#text } } })
    this.#text = ''
  }
}
