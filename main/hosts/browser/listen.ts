import { randomBytes } from 'node:crypto'
import { once } from 'node:events'
import type { IncomingMessage, ServerResponse } from 'node:http'
import type { AddressInfo } from 'node:net'
import type { Duplex } from 'node:stream'
import { http } from '../../http.ts'
import { refusalOf } from './gate.ts'

export interface Routes {
  readonly file: (request: IncomingMessage, response: ServerResponse) => void
  readonly socket: (request: IncomingMessage, socket: Duplex, head: Buffer) => void
}

export const refuseUpgrade = (socket: Duplex, status: number): void =>
  void socket.end(`HTTP/1.1 ${status} ${http.STATUS_CODES[status]}\r\nConnection: close\r\n\r\n`)

/** Serves the window on loopback, and gives its address with a new token. Requests wait until `routes` are ready. */
export async function listen(port: number, routes: Promise<Routes>): Promise<URL> {
  const token = randomBytes(24).toString('base64url')
  const server = http.createServer((request, response) => {
    // A page cannot add the token to the requests for its own scripts, and they are the same for everyone.
    const refusal = refusalOf(request, request.url?.startsWith('/assets/') ? undefined : token)
    if (refusal) response.writeHead(refusal.status, { 'content-type': 'text/plain' }).end(refusal.message)
    else void routes.then(({ file }) => file(request, response))
  })
  server.on('upgrade', (request, socket, head) => {
    socket.on('error', () => socket.destroy())
    const refusal = refusalOf(request, token)
    if (refusal) refuseUpgrade(socket, refusal.status)
    else void routes.then((ready) => ready.socket(request, socket, head))
  })
  await once(server.listen(port, '127.0.0.1'), 'listening')
  return new URL(`http://127.0.0.1:${(server.address() as AddressInfo).port}/?token=${token}`)
}
