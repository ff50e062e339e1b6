import { Schema, type Stream } from 'effect'
import type { Rpc } from 'effect/rpc'
import type { Calls } from '../../common/contract/index.ts'
import { messageOf, WeftError } from '../../common/errors.ts'
import { type Exit, request, useConnectionStatus } from './connection.ts'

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

const offline = (): WeftError =>
  new WeftError({ message: 'The connection to Weft is lost. Check that `weft serve` still runs.' })

const decodeError = Schema.decodeUnknownSync(Schema.toCodecJson(WeftError))

function errorOf({ cause }: Extract<Exit, { _tag: 'Failure' }>): WeftError {
  const failure = cause.find((reason) => reason._tag === 'Fail')
  if (failure) return decodeError(failure.error)
  const defect = cause.find((reason) => reason._tag === 'Die')?.defect
  return new WeftError({ message: (defect as Partial<Error> | undefined)?.message ?? String(defect) })
}

/** Asks main once. Rejects with a `WeftError`. */
export function call<Tag extends CallTag>(tag: Tag, payload: Payload<Tag>): Promise<CallResult<Tag>> {
  return new Promise((resolve, reject) => {
    if (useConnectionStatus.getState() === 'lost') throw offline()
    request({
      tag,
      payload: () => payload,
      onExit: (exit) => (exit._tag === 'Success' ? resolve(exit.value as never) : reject(errorOf(exit))),
      onLost: () => reject(offline()),
    })
  })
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
  { onValue, onError = reportError, onEnd, once }: FeedObserver<Tag>,
): () => void {
  let active = true
  const withdraw = request({
    tag,
    payload,
    onValues(values) {
      try {
        for (const value of values) if (active) onValue(value as FeedValue<Tag>)
      } catch (error) {
        withdraw()
        onError(new WeftError({ message: messageOf(error) }))
      }
    },
    onExit: (exit) => (exit._tag === 'Success' ? onEnd?.() : onError(errorOf(exit))),
    onLost: once ? () => onError(offline()) : undefined,
  })
  return () => {
    active = false
    withdraw()
  }
}
