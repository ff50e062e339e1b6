import { createParser } from 'eventsource-parser'
import type { CallOptions } from './connection.ts'

interface ErrorBody {
  readonly error?: ErrorBody | string
  readonly message?: unknown
  readonly detail?: unknown
  readonly code?: unknown
  readonly type?: unknown
  /** Google's, which say how long to wait. */
  readonly details?: unknown
}

/** What a provider said went wrong, with an HTTP status or inside a stream. */
export class ProviderError extends Error {
  readonly status?: number
  readonly code: unknown
  readonly headers: Headers

  constructor(body: unknown, response?: Response) {
    let inner = (Array.isArray(body) ? body[0] : body) as ErrorBody | string | undefined
    while (typeof inner === 'object' && inner?.error) inner = inner.error
    const fields: ErrorBody = typeof inner === 'string' ? { message: inner } : (inner ?? {})
    const said = fields.message ?? fields.detail ?? inner
    super((typeof said === 'string' ? said : JSON.stringify(said)) || `status ${response?.status}`)
    this.status = response?.status
    this.code = fields.code ?? fields.type
    this.headers = new Headers(response?.headers)
    const delay = /"retryDelay":"([\d.]+)s"/.exec(JSON.stringify(fields.details) ?? '')?.[1]
    if (delay) this.headers.set('retry-after', delay)
  }
}

/** An answer that came to its end but cannot be used. The model may do better if it is asked again. */
export class BadAnswer extends Error {}

export const BROKEN_OFF = 'the connection ended in the middle of the answer'

export const withPath = (baseUrl: string, path: string): string => baseUrl.replace(/\/*(?=\?|$)/, () => path)

export const bearer = (apiKey: string | undefined): Record<string, string> =>
  apiKey ? { authorization: `Bearer ${apiKey}` } : {}

function parseOrKeep(text: string): unknown {
  try {
    return JSON.parse(text)
  } catch {
    return text
  }
}

/** Gets, or posts `body`. Throws unless the status is good. */
export async function send(
  url: string,
  headers: Record<string, string>,
  signal: AbortSignal,
  body?: string,
): Promise<Response> {
  // fetch keeps only `authorization` from following a redirect to another host.
  const redirect = Object.keys(headers).some((name) => name.endsWith('api-key')) ? 'error' : 'follow'
  const post = body !== undefined && {
    method: 'POST',
    body,
    headers: { ...headers, 'content-type': 'application/json' },
  }
  const response = await fetch(url, { headers, signal, redirect, ...post })
  if (!response.ok) throw new ProviderError(parseOrKeep(await response.text()), response)
  return response
}

/** Posts a request, and gives the data of each server-sent event of the answer. */
export async function* streamEvents(
  url: string,
  headers: Record<string, string>,
  body: string,
  { cancelSignal, onProgress }: CallOptions,
): AsyncGenerator<string> {
  const response = await send(url, headers, cancelSignal, body)
  const events: string[] = []
  const parser = createParser({ onEvent: ({ data }) => data.trim() && events.push(data) })
  const decoder = new TextDecoder()
  for await (const chunk of (response.body ?? []) as AsyncIterable<Uint8Array>) {
    parser.feed(decoder.decode(chunk, { stream: true }))
    if (events.length > 0) onProgress()
    yield* events.splice(0)
  }
  // Some servers leave out the blank line after their last event.
  parser.feed('\n\n')
  yield* events
}
