import { type Context, Effect, Exit } from 'effect'
import type { Json } from '../wire/json.ts'
import type { IncomingRequest } from '../wire/rpc.ts'

export interface Asking<Decision> {
  /** The caller's callback. */
  readonly decide: () => Effect.Effect<Decision | undefined, unknown>
  readonly resultOf: (decision: Decision | undefined) => Json
  /** The result for a request that is dropped before it has been decided. */
  readonly dropped: () => Json
}

/** A request of the agent's that waits for the caller's callback. */
export class OpenRequest<Decision> {
  readonly #request: IncomingRequest
  readonly #asking: Asking<Decision>
  readonly #onSettled: () => void
  #interrupt: (() => void) | undefined
  #settled = false

  constructor(request: IncomingRequest, asking: Asking<Decision>, onSettled: () => void) {
    this.#request = request
    this.#asking = asking
    this.#onSettled = onSettled
    request.onWithdrawn = () => this.drop()
  }

  start(context: Context.Context<never>): void {
    if (this.#settled) return
    const { decide, resultOf } = this.#asking
    const interrupt = Effect.runCallbackWith(context)(Effect.suspend(decide), {
      onExit: (exit) => this.#settle(() => resultOf(Exit.isSuccess(exit) ? exit.value : undefined)),
    })
    // The callback may have cancelled its own turn before its first pause.
    if (this.#settled) interrupt()
    else this.#interrupt = interrupt
  }

  drop(): void {
    if (this.#settled) return
    this.#settle(this.#asking.dropped)
    this.#interrupt?.()
  }

  #settle(result: () => Json): void {
    if (this.#settled) return
    this.#settled = true
    this.#onSettled()
    this.#request.answer({ result: result() })
  }
}
