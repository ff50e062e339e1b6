import { once } from 'node:events'
import { createServer, type RequestListener } from 'node:http'
import type { AddressInfo } from 'node:net'

export interface Listener {
  readonly origin: string
  close(this: void): void
}

/** A server on a free port of this machine, which does not keep Weft from quitting. */
export async function listenOnLoopback(answer: RequestListener): Promise<Listener> {
  const server = createServer(answer)
  await once(server.listen(0, '127.0.0.1').unref(), 'listening')
  return {
    origin: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    close: () => server.close().closeAllConnections(),
  }
}
