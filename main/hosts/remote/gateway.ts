import { once } from 'node:events'
import { type AddressInfo, createServer } from 'node:net'
import type { LinkAnswer } from '../../../common/link.ts'
import { listen, refuseUpgrade, type Routes } from '../browser/listen.ts'
import { pageFiles } from '../browser/page-files.ts'
import type { RemoteLink } from './link.ts'
import { splice } from './protocol.ts'

/** The system picks the local port, so that nothing over there can take the place of a service of this machine. */
async function forward(link: RemoteLink, port: number): Promise<number> {
  const server = createServer({ allowHalfOpen: true }, (socket) => {
    const stream = link.open('/port', { number: String(port) })
    if (stream) splice(socket, stream)
    else socket.destroy()
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  return (server.address() as AddressInfo).port
}

function routesTo(link: RemoteLink): Routes {
  const files = pageFiles()
  const forwards = new Map<number, Promise<number>>()

  async function act({ searchParams }: URL): Promise<LinkAnswer> {
    const port = Number(searchParams.get('forward'))
    if (searchParams.has('stop')) link.open('/stop')?.resume()
    if (port > 0 && !forwards.has(port)) forwards.set(port, forward(link, port))
    return { problem: link.problem, port: await forwards.get(port) }
  }

  return {
    file(request, response) {
      const url = new URL(request.url ?? '/', 'http://weft')
      // Only the assets are let in without the token.
      if (!request.url?.startsWith('/link?')) return files(request, response)
      act(url).then(
        (answer) => response.writeHead(200, { 'content-type': 'application/json' }).end(JSON.stringify(answer)),
        () => response.writeHead(500).end(),
      )
    },
    socket({ headers }, socket) {
      const handshake = ['sec-websocket-key', 'sec-websocket-version'].map((name) => [name, String(headers[name])])
      const stream = link.open('/window', Object.fromEntries(handshake))
      if (stream) splice(socket, stream)
      else refuseUpgrade(socket, 503)
    },
  }
}

/**
 * Connects, and serves a window on that Weft at the address that it gives. The page is this machine's own: the far one
 * only answers its calls, so no code comes from there.
 */
export async function openGateway(link: RemoteLink, folder: string | undefined): Promise<string> {
  await link.connect()
  if (folder) await link.offerFolder(folder)
  const address = await listen(0, Promise.resolve(routesTo(link)))
  address.searchParams.set('host', link.host)
  return address.href
}
