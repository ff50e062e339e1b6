import { once } from 'node:events'
import type * as Http from 'node:http'
import { createRequire } from 'node:module'
import type { AddressInfo } from 'node:net'

/** An `import` of node:http reads all its exports. That loads Node's whole `fetch`, and adds 25 ms to every start. */
export const http: typeof Http = createRequire(import.meta.dirname)('node:http')

export interface Listener {
  readonly origin: string
  close(this: void): void
}

/** A server on a free port of this machine, which does not keep Weft from quitting. */
export async function listenOnLoopback(answer: Http.RequestListener): Promise<Listener> {
  const server = http.createServer(answer)
  await once(server.listen(0, '127.0.0.1').unref(), 'listening')
  return {
    origin: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    close: () => server.close().closeAllConnections(),
  }
}
