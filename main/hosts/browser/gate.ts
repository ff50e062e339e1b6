import { timingSafeEqual } from 'node:crypto'
import type { IncomingMessage } from 'node:http'

/** Any port passes, since an SSH tunnel may forward from another one. */
const LOOPBACK_HOST = /^(127\.0\.0\.1|localhost|\[::1\])(:\d+)?$/

export interface Refusal {
  readonly status: 401 | 403
  readonly message: string
}

function carries(request: IncomingMessage, token: string): boolean {
  const given = Buffer.from(new URLSearchParams(request.url?.split('?')[1]).get('token') ?? '')
  return given.length === token.length && timingSafeEqual(given, Buffer.from(token))
}

/** Why a request is refused, if it is. Without a `token` to ask for, only where it comes from is checked. */
export function refusalOf(request: IncomingMessage, token: string | undefined): Refusal | undefined {
  const { host = '', origin } = request.headers
  if (!LOOPBACK_HOST.test(host)) return { status: 403, message: 'Weft answers on 127.0.0.1 and localhost only.' }
  if (origin !== undefined && origin !== `http://${host}`)
    return { status: 403, message: 'Weft does not answer other sites.' }
  if (token !== undefined && !carries(request, token))
    return {
      status: 401,
      message: 'Open the whole address that `weft serve` printed. Its token changes with each start.',
    }
  return undefined
}
