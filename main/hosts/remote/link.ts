import { once } from 'node:events'
import { type ClientHttp2Session, type ClientHttp2Stream, connect } from 'node:http2'
import { text } from 'node:stream/consumers'
import { setTimeout as pause } from 'node:timers/promises'
import manifest from '../../../package.json' with { type: 'json' }
import { SETTINGS, STOPPED, WINDOW_BYTES } from './protocol.ts'
import { openTunnel } from './ssh.ts'

/** It slows down, since servers ban an address that keeps failing to log in. */
const RETRY_MS = { first: 500, last: 30_000 }

/** The way to the Weft on another machine. Once it has connected, it mends itself until it is closed. */
export class RemoteLink {
  readonly host: string
  /** Why it is down, while it is. */
  problem: string | undefined
  readonly #closing = new AbortController()
  #session: ClientHttp2Session | undefined

  constructor(host: string) {
    this.host = host
  }

  /** Aborts when the link is closed, or the far Weft was stopped. */
  get closed(): AbortSignal {
    return this.#closing.signal
  }

  close(): void {
    this.#closing.abort()
  }

  async connect(): Promise<void> {
    const { stream, ended } = await openTunnel(this.host, this.closed)
    const session = connect('http://weft', { createConnection: () => stream, settings: SETTINGS })
    session.on('error', () => stream.destroy()).on('connect', () => session.setLocalWindowSize(WINDOW_BYTES))
    session.on('goaway', (_code, _lastStream, reason?: Buffer) => reason?.toString() === STOPPED && this.close())
    void ended.then(() => session.destroy())
    try {
      const running = await this.#ask(session, '/version')
      if (running !== manifest.version) {
        throw new Error(
          `Weft ${running} still runs on ${this.host}, and this is ${manifest.version}. ` +
            `When its tasks are done, stop it with \`weft remote ${this.host} --stop\`, and connect again.`,
        )
      }
    } catch (error) {
      stream.destroy()
      throw error
    }
    this.#session = session
    this.problem = undefined
    void ended.then((reason) => this.#mend(reason))
  }

  /** A stream to the far Weft, or nothing while the link is down. */
  open(path: string, query: Record<string, string> = {}): ClientHttp2Stream | undefined {
    if (!this.#session || this.#session.closed || this.#session.destroyed) return undefined
    const stream = this.#session.request({
      ':method': 'POST',
      ':path': `${path}?${new URLSearchParams(query).toString()}`,
    })
    return stream.on('error', () => stream.destroy())
  }

  /** Has the next window offer a session in a folder over there. */
  async offerFolder(path: string): Promise<void> {
    if (this.#session) await this.#ask(this.#session, `/folder?path=${encodeURIComponent(path)}`)
  }

  async #ask(session: ClientHttp2Session, path: string): Promise<string> {
    const stream = session.request({ ':path': path })
    const [[headers], body] = await Promise.all([once(stream, 'response'), text(stream)])
    if (headers[':status'] !== 200) throw new Error(`${this.host}: ${body}`)
    return body
  }

  async #mend(reason: string): Promise<void> {
    this.#session = undefined
    this.problem = reason
    for (let wait = RETRY_MS.first; !this.closed.aborted; wait = Math.min(wait * 2, RETRY_MS.last)) {
      try {
        await pause(wait, undefined, { signal: this.closed })
        return await this.connect()
      } catch (error) {
        this.problem = (error as Error).message
      }
    }
  }
}
