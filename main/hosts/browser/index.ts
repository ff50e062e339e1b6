import { randomBytes } from 'node:crypto'
import { once } from 'node:events'
import { createServer, type IncomingMessage, type ServerResponse, STATUS_CODES } from 'node:http'
import type { AddressInfo } from 'node:net'
import type { Duplex } from 'node:stream'
import { refusalOf } from './gate.ts'

export interface Routes {
  readonly file: (request: IncomingMessage, response: ServerResponse) => void
  readonly socket: (request: IncomingMessage, socket: Duplex, head: Buffer) => void
}

/** Serves the app on loopback until a signal ends it. The URL is printed before the services load; early requests wait. */
export async function serve(port: number, folder?: string): Promise<number> {
  const token = randomBytes(24).toString('base64url')
  const routes = Promise.withResolvers<Routes>()

  const server = createServer((request, response) => {
    // A page cannot add the token to the requests for its own scripts, and they are the same for everyone.
    const refusal = refusalOf(request, request.url?.startsWith('/assets/') ? undefined : token)
    if (refusal) response.writeHead(refusal.status, { 'content-type': 'text/plain' }).end(refusal.message)
    else void routes.promise.then(({ file }) => file(request, response))
  })
  server.on('upgrade', (request, socket, head) => {
    socket.on('error', () => socket.destroy())
    const refusal = refusalOf(request, token)
    if (refusal) socket.end(`HTTP/1.1 ${refusal.status} ${STATUS_CODES[refusal.status]}\r\nConnection: close\r\n\r\n`)
    else void routes.promise.then((ready) => ready.socket(request, socket, head))
  })

  try {
    await once(server.listen(port, '127.0.0.1'), 'listening')
  } catch (error) {
    console.error(
      `weft: port ${port} cannot be used (${(error as NodeJS.ErrnoException).code}). Choose another with --port.`,
    )
    return 1
  }
  console.log(`http://127.0.0.1:${(server.address() as AddressInfo).port}/?token=${token}`)

  const { serveApp } = await import('./app.ts')
  return serveApp(routes.resolve, folder)
}
