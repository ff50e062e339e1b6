import { Effect, Queue, Schema } from 'effect'
import { type RpcSerialization, RpcServer } from 'effect/rpc'
import type { FromClientEncoded, FromServerEncoded } from 'effect/rpc/RpcMessage'
import { Contract } from '../../common/contract/index.ts'
import type { Link } from '../../common/link.ts'
import { Secrets } from '../settings/index.ts'
import { KeyBlanker } from './blank-keys.ts'
import { FinishCalls } from './finish-calls.ts'
import { Handlers } from './handlers.ts'

export type WindowLink = Link<FromServerEncoded, unknown>

const isMessage = Schema.is(Schema.Struct({ _tag: Schema.Literals(['Request', 'Ack', 'Interrupt', 'Eof', 'Ping']) }))

/** Serves the contract until the scope closes. Gives the function that connects one more window. */
export const serveContract = Effect.gen(function* () {
  const { redactor } = yield* Secrets
  const links = new Map<number, Pick<WindowLink, 'send'>>()
  const disconnects = yield* Queue.make<number>()
  const inbox = yield* Queue.make<readonly [number, FromClientEncoded]>()

  const protocol = yield* RpcServer.Protocol.make(
    Effect.fnUntraced(function* (deliver) {
      yield* Queue.take(inbox).pipe(
        Effect.flatMap(([id, message]) => (links.has(id) ? Effect.ignoreCause(deliver(id, message)) : Effect.void)),
        Effect.forever({ disableYield: true }),
        Effect.forkScoped,
      )
      return {
        disconnects,
        send: (id, message) => Effect.sync(() => links.get(id)?.send(message)),
        end: () => Effect.void,
        clientIds: Effect.sync(() => new Set(links.keys())),
        initialMessage: Effect.succeedNone,
        supportsAck: true,
        supportsTransferables: false,
        supportsSpanPropagation: false,
        supportsNotifications: false,
        codecFor: Schema.toCodecJson as RpcSerialization.CodecFor,
      }
    }),
  )

  // A defect in one call must not end the window's other calls.
  yield* RpcServer.make(Contract.middleware(FinishCalls), { disableTracing: true, disableFatalDefects: true }).pipe(
    Effect.provideService(RpcServer.Protocol, protocol),
    Effect.provide(FinishCalls.layer),
    Effect.provide(Handlers),
    Effect.tapCause(Effect.logError),
    Effect.forkScoped,
  )

  let nextId = 0
  return (link: WindowLink): void => {
    const id = nextId++
    const blanker = new KeyBlanker(redactor)
    links.set(id, { send: (message) => link.send(blanker.blank(message)) })
    const receive = (message: FromClientEncoded): void => {
      if (message._tag === 'Request') blanker.noteRequest(message.id, message.tag)
      Queue.offerUnsafe(inbox, [id, message])
    }
    link.listen(
      (message) => isMessage(message) && receive(message as FromClientEncoded),
      () => links.delete(id) && Queue.offerUnsafe(disconnects, id),
    )
  }
})
