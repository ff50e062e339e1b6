import { setFlagsFromString } from 'node:v8'
import { Effect, Queue, Stream } from 'effect'
import { type RawData, type WebSocket, WebSocketServer } from 'ws'
import type { HostRequest } from '../../../common/contract/host.ts'
import { runProgram } from '../cli/program.ts'
import { Host } from '../host.ts'
import { serveContract, type WindowLink } from '../rpc-server.ts'
import type { Routes } from './listen.ts'

/** Room for a prompt with many images, or a long session's export. */
const MAX_MESSAGE_BYTES = 256 * 2 ** 20

const linkTo = (socket: WebSocket): WindowLink => ({
  send: (message) => socket.send(JSON.stringify(message)),
  listen(onMessage, onClose) {
    socket.on('message', (data: RawData) => {
      try {
        onMessage(JSON.parse((data as Buffer).toString()))
      } catch {
        socket.close(1007, 'Not JSON')
      }
    })
    socket.on('error', () => socket.terminate()).on('close', onClose)
  },
})

export interface Windows {
  /** Takes in a window's WebSocket. */
  readonly socket: Routes['socket']
  readonly ask: (request: HostRequest) => void
}

/** Runs the services for windows that come over WebSockets, until a signal ends it. */
export const serveWindows = (kind: 'browser' | 'remote', onReady: (windows: Windows) => void): Promise<number> =>
  runProgram(
    Effect.gen(function* () {
      const requests = yield* Queue.make<HostRequest>()
      const connect = yield* Effect.updateService(serveContract, Host, (host) => ({
        ...host,
        kind,
        requests: Stream.fromQueue(requests),
      }))
      const sockets = new WebSocketServer({ noServer: true, maxPayload: MAX_MESSAGE_BYTES })
      onReady({
        socket: (request, socket, head) =>
          sockets.handleUpgrade(request, socket, head, (open) => connect(linkTo(open))),
        ask: (request) => void Queue.offerUnsafe(requests, request),
      })
      // Weft keeps about 25 MB. Over a long day V8 would let the garbage around that grow to several times as much.
      setFlagsFromString('--semi-space-growth-factor=1 --heap-growing-percent=30')
      return yield* Effect.never
    }),
  )
