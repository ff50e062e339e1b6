import type { AgentPart } from '../../../common/transcript/index.ts'
import { callListener } from '../listener.ts'
import type { SessionOptions } from '../types/session.ts'

const MAX_KEPT_BYTES = 16 * 2 ** 20

const DROPPED: AgentPart = {
  type: 'update',
  update: {
    kind: 'notice',
    severity: 'warning',
    title: 'The agent sent over 16 MiB between turns. The rest was dropped.',
  },
}

/** The parts that arrive while no turn runs. They go to the listener, or else open the next turn: never both. */
export class IdleParts {
  readonly #listener: SessionOptions['onParts']
  #parts: AgentPart[] = []
  #bytes = 0

  constructor(listener: SessionOptions['onParts']) {
    this.#listener = listener
  }

  /** Whether there is room for a message of this size. Holding the pipe instead would stop the other sessions. */
  admits(bytes: number): boolean {
    if (this.#listener) return true
    if (this.#bytes <= MAX_KEPT_BYTES && this.#bytes + bytes > MAX_KEPT_BYTES) this.#parts.push(DROPPED)
    this.#bytes += bytes
    return this.#bytes <= MAX_KEPT_BYTES
  }

  push(part: AgentPart): void {
    if (this.#parts.push(part) === 1 && this.#listener) queueMicrotask(() => this.flush())
  }

  flush(): void {
    if (this.#listener && this.#parts.length > 0) callListener(this.#listener, this.#parts.splice(0))
  }

  /** What is to open a turn. */
  take(): AgentPart[] {
    this.flush()
    this.#bytes = 0
    return this.#parts.splice(0)
  }
}
