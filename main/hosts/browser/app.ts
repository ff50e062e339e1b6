import { Effect, Queue, Stream } from 'effect'
import sirv from 'sirv'
import { type RawData, type WebSocket, WebSocketServer } from 'ws'
import type { HostRequest } from '../../../common/contract/host.ts'
import { Installation } from '../../storage/installation.ts'
import { runProgram } from '../cli/program.ts'
import { Host } from '../host.ts'
import { PAGE_HEADERS } from '../page-headers.ts'
import { serveContract, type WindowLink } from '../rpc-server.ts'
import type { Routes } from './index.ts'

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

export const serveApp = (onReady: (routes: Routes) => void, folder: string | undefined): Promise<number> =>
  runProgram(
    Effect.gen(function* () {
      const requests = yield* Queue.make<HostRequest>()
      if (folder) yield* Queue.offer(requests, { folder })
      const connect = yield* Effect.updateService(serveContract, Host, (host) => ({
        ...host,
        requests: Stream.fromQueue(requests),
      }))
      const sockets = new WebSocketServer({ noServer: true, maxPayload: MAX_MESSAGE_BYTES })
      onReady({
        file: sirv((yield* Installation).renderer, {
          setHeaders(response, path) {
            response.setHeaders(new Map(Object.entries(PAGE_HEADERS)))
            response.setHeader(
              'cache-control',
              path.startsWith('/assets/') ? 'max-age=31536000, immutable' : 'no-store',
            )
          },
        }),
        socket: (request, socket, head) =>
          sockets.handleUpgrade(request, socket, head, (open) => connect(linkTo(open))),
      })
      return yield* Effect.never
    }),
  )
