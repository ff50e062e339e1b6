import { once } from 'node:events'
import type { IncomingMessage, Server } from 'node:http'
import { connect } from 'node:net'
import { type Duplex, pipeline } from 'node:stream'
import { messageOf } from '../../../common/errors.ts'
import { http } from '../../http.ts'
import type { Variables } from '../plan.ts'

export interface Address {
  /** In lower case, and without the brackets of an IPv6 address. */
  readonly host: string
  readonly port: number
}

/** Gives the reason to refuse a connection, or nothing. The signal says that the client has given up. */
export type HostJudge = (address: Address, signal: AbortSignal) => Promise<string | undefined>

export function addressOf(url: string): Address | undefined {
  const parsed = URL.parse(url)
  if (!parsed?.hostname) return undefined
  const host = parsed.hostname.replace(/^\[|\]$|\.$/g, '')
  return { host, port: Number(parsed.port) || (parsed.protocol === 'http:' ? 80 : 443) }
}

export const isLoopback = ({ host }: Pick<Address, 'host'>): boolean => /^(localhost|127\.0\.0\.1|::1)$/.test(host)

/** Passes data both ways, and ends each side with the other. */
export function splice(one: Duplex, other: Duplex): void {
  pipeline(one, other, () => {})
  pipeline(other, one, () => {})
}

/** The user's own proxy for a tunnel to this host, if there is one. */
function upstreamFor(address: Address, env: Variables): URL | undefined {
  const exempt = (env.no_proxy ?? env.NO_PROXY ?? '').split(/[\s,]+/).map((name) => name.replace(/^\*?\./, ''))
  const direct = exempt.some((name) => name === '*' || name === address.host || address.host.endsWith(`.${name}`))
  const proxy = env.https_proxy || env.HTTPS_PROXY
  if (!proxy || direct || isLoopback(address)) return undefined
  return new URL(proxy.includes('://') ? proxy : `http://${proxy}`)
}

async function dial(address: Address, env: Variables): Promise<Duplex> {
  const upstream = upstreamFor(address, env)
  if (!upstream) {
    const socket = connect({ ...address, allowHalfOpen: true })
    await once(socket, 'connect')
    return socket
  }
  const path = `${address.host.includes(':') ? `[${address.host}]` : address.host}:${address.port}`
  const login = decodeURIComponent(`${upstream.username}:${upstream.password}`)
  const headers = { host: path, ...(upstream.username && { 'proxy-authorization': `Basic ${btoa(login)}` }) }
  const { request } = upstream.protocol === 'https:' ? await import('node:https') : http
  const asking = request(upstream.origin, { method: 'CONNECT', path, headers }).end()
  const [{ statusCode }, socket, head] = (await once(asking, 'connect')) as [IncomingMessage, Duplex, Buffer]
  if (statusCode === 200) return (socket.unshift(head), socket)
  socket.destroy()
  throw new Error(`Your proxy answered with status ${statusCode}.`)
}

/** An HTTP proxy that asks `judge` about each request and tunnel. `env` may name a proxy of the user's to go through. */
export function createProxy(judge: HostJudge, env: Variables): Server {
  const no_proxy = [env.no_proxy ?? env.NO_PROXY, 'localhost,127.0.0.1,[::1]'].filter(Boolean).join()
  const proxyEnv = { ...env, no_proxy: no_proxy.startsWith('*,') ? '*' : no_proxy }

  // A request may wait for a person, so nothing times out.
  const server = http.createServer({ requestTimeout: 0 }, (incoming, response) => {
    const { url = '', method, headers } = incoming
    const address = url.startsWith('http://') ? addressOf(url) : undefined
    if (!address) return void response.writeHead(400).end('This is a proxy. Give it a whole http:// address.\n')
    const gone = new AbortController()
    response.once('close', () => gone.abort())
    const forward = async (): Promise<void> => {
      const refusal = await judge(address, gone.signal)
      if (refusal) return void response.writeHead(403).end(`${refusal}\n`)
      // The Host header follows the address that was judged, so that it cannot name another site on that server.
      const options = { method, headers: { ...headers, host: new URL(url).host }, signal: gone.signal }
      const outgoing = incoming.pipe(http.request(url, { ...options, agent: new http.Agent({ proxyEnv }) }))
      const [answer] = (await once(
        outgoing.on('error', () => {}),
        'response',
      )) as [IncomingMessage]
      pipeline(answer, response.writeHead(answer.statusCode ?? 502, answer.rawHeaders), () => {})
    }
    forward().catch((error: unknown) => response.writeHead(502).end(`${messageOf(error)}\n`))
  })

  return server.on('connect', ({ url }: IncomingMessage, client: Duplex, head: Buffer) => {
    const gone = new AbortController()
    // A client sends nothing before it has the answer, so the end of its data means that it has left.
    for (const event of ['error', 'end', 'close']) client.on(event, () => gone.abort())
    const refuse = (status: string, reason: string): void => void client.end(`HTTP/1.1 ${status}\r\n\r\n${reason}\n`)
    const tunnel = async (): Promise<void> => {
      const address = addressOf(`https://${url}`)
      if (!address) return refuse('400 Bad Request', 'That is no host and port.')
      const refusal = await judge(address, gone.signal)
      if (refusal) return refuse("403 Refused by Weft's sandbox", refusal)
      const remote = await dial(address, env)
      client.write('HTTP/1.1 200 Connection established\r\n\r\n')
      remote.write(head)
      splice(client, remote)
    }
    tunnel().catch((error: unknown) => refuse('502 Bad Gateway', messageOf(error)))
  })
}
