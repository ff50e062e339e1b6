import { Cause, Effect, Stream } from 'effect'
import type { Rpc } from 'effect/rpc'
import type { Calls } from '../../common/contract/index.ts'
import { messageOf, WeftError } from '../../common/errors.ts'
import { type Connection, connection, useConnectionStatus } from './connection.ts'

type Named<Tag> = Extract<Calls, { readonly _tag: Tag }>
type TagOf<R, Streaming> = R extends Rpc.Any
  ? (Rpc.Success<R> extends Stream.Stream<unknown, unknown> ? true : false) extends Streaming
    ? R['_tag']
    : never
  : never

export type CallTag = TagOf<Calls, false>
export type FeedTag = TagOf<Calls, true>
export type Payload<Tag> = Rpc.Payload<Named<Tag>>
export type CallResult<Tag> = Rpc.Success<Named<Tag>>
export type FeedValue<Tag> = Rpc.SuccessChunk<Named<Tag>>

/** The client's own signature cannot follow a generic tag. The exported functions restore the types. */
const send = <Reply>({ client }: Connection, tag: string, payload: unknown): Reply =>
  (client as (tag: string, payload: unknown) => unknown)(tag, payload) as Reply

const offline = (): WeftError =>
  new WeftError({ message: 'The connection to Weft is lost. Check that `weft serve` still runs.' })

function asWeftError(cause: Cause.Cause<unknown>): WeftError {
  const error = Cause.squash(cause)
  if (error instanceof WeftError) return error
  return Cause.hasInterruptsOnly(cause) ? offline() : new WeftError({ message: messageOf(error) })
}

/** Asks main once. Rejects with a `WeftError`. */
export async function call<Tag extends CallTag>(tag: Tag, payload: Payload<Tag>): Promise<CallResult<Tag>> {
  if (useConnectionStatus.getState() === 'lost') throw offline()
  const exit = await Effect.runPromiseExit(
    Effect.flatMap(connection, (open) => send<Effect.Effect<CallResult<Tag>>>(open, tag, payload)),
  )
  if (exit._tag === 'Failure') throw asWeftError(exit.cause)
  return exit.value
}

export interface FeedObserver<Tag> {
  readonly onValue: (value: FeedValue<Tag>) => void
  readonly onError?: (error: WeftError) => void
  readonly onEnd?: () => void
  /** Set for a feed that does work, which must not start again after a lost connection. */
  readonly once?: boolean
}

/** Follows a feed until the returned function is called. After a lost connection, `payload` says where to resume. */
export function subscribe<Tag extends FeedTag>(
  tag: Tag,
  payload: () => Payload<Tag>,
  { onValue, onError, onEnd, once }: FeedObserver<Tag>,
): () => void {
  let active = true
  const follow: Effect.Effect<void, unknown> = Effect.flatMap(connection, (open) =>
    send<Stream.Stream<FeedValue<Tag>, unknown>>(open, tag, payload()).pipe(
      Stream.runForEach((value) => Effect.sync(() => active && onValue(value))),
      Effect.as(true),
      // Main interrupts its feeds as it quits, just before the connection goes.
      Effect.catchCause((cause) => (Cause.hasInterruptsOnly(cause) ? Effect.never : Effect.failCause(cause))),
      Effect.raceFirst(Effect.as(open.lost, false)),
      Effect.flatMap((ended) => (ended ? Effect.void : once ? Effect.fail(offline()) : follow)),
    ),
  )
  const fiber = Effect.runFork(follow)
  fiber.addObserver((exit) => {
    if (!active) return
    if (exit._tag === 'Success') onEnd?.()
    else (onError ?? reportError)(asWeftError(exit.cause))
  })
  return () => {
    active = false
    fiber.interruptUnsafe()
  }
}
