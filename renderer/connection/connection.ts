import { Deferred, Effect, Schema } from 'effect'
import { RpcClient, type RpcClientError, type RpcSerialization } from 'effect/rpc'
import { create } from 'zustand'
import { type Calls, Contract } from '../../common/contract/index.ts'
import { type MainLink, openLink } from './links.ts'

export interface Connection {
  readonly client: RpcClient.RpcClient.Flat<Calls, RpcClientError.RpcClientError>
  readonly lost: Effect.Effect<void>
}

const RETRY = '1 second'

export const useConnectionStatus = create<'connecting' | 'open' | 'lost'>(() => 'connecting')

let next = Deferred.makeUnsafe<Connection>()

/** The open connection, waiting for one if need be. */
export const connection: Effect.Effect<Connection> = Effect.suspend(() => Deferred.await(next))

const holdOpen = Effect.fnUntraced(function* (link: MainLink) {
  const lost = yield* Deferred.make<void>()
  const protocol = yield* RpcClient.Protocol.make((deliver, clientIds) =>
    Effect.sync(() => {
      link.listen(
        (message) => clientIds.forEach((id) => Effect.runFork(deliver(id, message))),
        () => {
          next = Deferred.makeUnsafe()
          Deferred.doneUnsafe(lost, Effect.void)
        },
      )
      return {
        send: (_, message) => Effect.sync(() => link.send(message)),
        supportsAck: true,
        supportsTransferables: false,
        codecFor: Schema.toCodecJson as RpcSerialization.CodecFor,
      }
    }),
  )
  const client = yield* RpcClient.make(Contract, { flatten: true, disableTracing: true }).pipe(
    Effect.provideService(RpcClient.Protocol, protocol),
  )
  useConnectionStatus.setState('open', true)
  yield* Deferred.succeed(next, { client, lost: Deferred.await(lost) })
  yield* Deferred.await(lost)
}, Effect.scoped)

Effect.tryPromise(openLink).pipe(
  Effect.flatMap(holdOpen),
  Effect.ignore,
  Effect.andThen(Effect.sync(() => useConnectionStatus.setState('lost', true))),
  Effect.andThen(Effect.sleep(RETRY)),
  Effect.forever,
  Effect.runFork,
)
