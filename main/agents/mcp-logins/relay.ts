import { randomBytes } from 'node:crypto'
import type { IncomingMessage, ServerResponse } from 'node:http'
import { buffer } from 'node:stream/consumers'
import { pipeline } from 'node:stream/promises'
import { type Listener, listenOnLoopback } from '../../http.ts'

/** These are about one connection, or the encoding that fetch undoes, and must not be passed on. */
const OWN_HEADERS =
  /^(host|connection|keep-alive|transfer-encoding|expect|(content|accept)-encoding|content-length|www-authenticate)$/

export interface Relay extends Listener {
  /** The `Authorization` header that an agent must send. */
  readonly credential: string
}

interface Target {
  readonly url: string
  /** Such a server names a second address for the client's messages. */
  readonly isSse: boolean
  /** `refused` is a token that the server has just turned down. */
  token(this: void, refused?: string): Promise<string | undefined>
}

const passedOn = (headers: Iterable<[string, unknown]>): Record<string, string> =>
  Object.fromEntries([...headers].flatMap(([name, value]) => (OWN_HEADERS.test(name) ? [] : [[name, String(value)]])))

/**
 * Stands in for an MCP server on loopback, and adds the user's token to each request. So every agent gets the login,
 * none sees the token, and a token that runs out in the middle of a turn is renewed.
 */
export async function openRelay({ url, isSse, token }: Target): Promise<Relay> {
  const credential = `Bearer ${randomBytes(32).toString('base64url')}`

  async function relay(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const wanted = new URL(request.url ?? '', url)
    const isAllowed = request.headers.authorization === credential && wanted.origin === new URL(url).origin
    if (!isAllowed) return void response.writeHead(403).end()
    // The token may be good for more of the site than its MCP server.
    const address = isSse && request.method === 'POST' ? wanted : url
    const hungUp = new AbortController()
    response.once('close', () => hungUp.abort())
    const body = await buffer(request)
    const send = (bearer: string): Promise<Response> =>
      fetch(address, {
        method: request.method,
        headers: { ...passedOn(Object.entries(request.headers)), authorization: `Bearer ${bearer}` },
        body: body.length > 0 ? body : undefined,
        signal: hungUp.signal,
      })

    const first = await token()
    let answer = first ? await send(first) : undefined
    if (answer?.status === 401) {
      await answer.body?.cancel()
      const renewed = await token(first)
      answer = renewed && renewed !== first ? await send(renewed) : undefined
    }
    if (!answer) return void response.writeHead(401).end('The login has ended. Log in again in the settings of Weft.')
    response.writeHead(answer.status, passedOn(answer.headers)).flushHeaders()
    await pipeline((answer.body ?? []) as AsyncIterable<Uint8Array>, response)
  }

  const listener = await listenOnLoopback((request, response) => {
    relay(request, response).catch((error: Error) =>
      response.headersSent
        ? response.destroy()
        : response.writeHead(502).end(`${url} cannot be reached: ${error.message}`),
    )
  })
  return { ...listener, credential }
}
