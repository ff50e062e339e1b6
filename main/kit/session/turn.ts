import type { CancelUnsettled, PromptError } from '../errors.ts'
import type { TranscriptStreamPart } from '../types/parts.ts'
import type { Link } from '../wire/link.ts'
import { PartQueue } from './part-queue.ts'

/** One prompt, from when it is sent until it is answered or given up on. */
export class Turn {
  readonly queue: PartQueue<TranscriptStreamPart, PromptError>
  /** Whether the stream carries changes of the controls. */
  readonly withControls: boolean
  readonly ended: Promise<void>
  cancelling = false
  /** The outcome of the cancel that will end the turn, shared by all who ask for one. */
  cancelled: Promise<CancelUnsettled | undefined> | undefined
  readonly #link: Link
  readonly #startedAt = Date.now()
  #markEnded = (): void => {}
  #stopWatching: (() => void) | undefined

  constructor(link: Link, withControls: boolean) {
    this.#link = link
    this.withControls = withControls
    this.queue = new PartQueue(link.reader)
    this.ended = new Promise((resolve) => (this.#markEnded = resolve))
  }

  push(part: TranscriptStreamPart): void {
    if (part.type === 'tool-input-available' && part.detail.kind === 'execute') {
      this.#stopWatching ??= this.#link.process.commands.watchTurn(this.#startedAt)
    }
    this.queue.push(part)
  }

  end(failure?: PromptError): void {
    this.#stopWatching?.()
    this.queue.end(failure)
    this.#markEnded()
  }
}
