import { Cause, Effect, Stream } from 'effect'
import type { LineReader } from '../wire/line-reader.ts'

/** How much of the wire may wait for the stream's reader before the agent has to. */
const BACKLOG_BYTES = 2 ** 20
/** A cancel may come from that very reader, so the turn's end must be able to get past more. */
const CANCELLING_BACKLOG_BYTES = 32 * 2 ** 20
const BURST_MS = 2

/** Carries parts from the agent's pipe to a stream, and holds the pipe while the stream lags. */
export class PartQueue<Part, Failure> {
  readonly #reader: LineReader
  #parts: Part[] = []
  #bytes = 0
  #limit = BACKLOG_BYTES
  #end: Failure | Cause.Done | undefined
  #wake: (() => void) | undefined
  #onTaken: (() => void)[] = []
  #takenAt = 0
  #abandoned = false

  constructor(reader: LineReader) {
    this.#reader = reader
  }

  get stream(): Stream.Stream<Part, Failure> {
    const pull: Effect.Effect<[Part, ...Part[]], Failure | Cause.Done> = Effect.suspend(() => {
      if (this.#parts.length > 0) return Effect.succeed(this.#take() as [Part, ...Part[]])
      if (this.#end) return Effect.fail(this.#end)
      const filled = Effect.callback<void>((resume) => void (this.#wake = () => resume(Effect.void)))
      return Effect.andThen(filled, pull)
    })
    return Stream.fromPull(Effect.succeed(pull)) as Stream.Stream<Part, Failure>
  }

  /** Whether the agent is being kept waiting. */
  get isFull(): boolean {
    return this.#bytes > this.#limit
  }

  push(part: Part): void {
    if (this.#abandoned) return
    this.#parts.push(part)
    this.#wakeSoon()
  }

  /** Counts a message whose parts have been pushed. */
  weigh(bytes: number): void {
    if (this.#parts.length === 0) return
    this.#bytes += bytes
    if (this.isFull) this.#reader.hold(this)
  }

  makeRoomForCancel(): void {
    this.#limit = CANCELLING_BACKLOG_BYTES
    this.#reader.release(this)
  }

  /** Calls back once the stream's reader has taken all that is here now, and has had a moment to act on it. */
  afterTaken(listener: () => void): void {
    if (this.#parts.length === 0) setImmediate(listener)
    else this.#onTaken.push(listener)
  }

  end(failure?: Failure): void {
    this.#end ??= failure ?? Cause.Done()
    this.#reader.release(this)
    this.#wakeSoon()
  }

  /** The stream's reader has left. */
  abandon(): void {
    this.#abandoned = true
    this.#take()
  }

  #take(): Part[] {
    const parts = this.#parts
    this.#parts = []
    this.#bytes = 0
    this.#takenAt = performance.now()
    this.#reader.release(this)
    for (const listener of this.#onTaken.splice(0)) setImmediate(listener)
    return parts
  }

  /** Never at once, so that the lines of one read make one chunk. In a burst, so do those of several. */
  #wakeSoon(): void {
    if (!this.#wake) return
    if (performance.now() - this.#takenAt < BURST_MS) setTimeout(this.#wake, BURST_MS)
    else queueMicrotask(this.#wake)
    this.#wake = undefined
  }
}
