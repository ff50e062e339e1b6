import { once } from 'node:events'
import { WebSocket } from 'ws'
import type { Weft } from './weft.ts'

/** A window without a page: it speaks the contract to a `weft serve`. */
export class Client {
  readonly server: Awaited<ReturnType<Weft['serve']>>
  readonly #socket: WebSocket
  readonly #requests = new Map<number, (message: any) => void>()
  #lastId = 0

  private constructor(server: Client['server']) {
    const { host, search } = new URL(server.url)
    this.server = server
    this.#socket = new WebSocket(`ws://${host}/rpc${search}`)
    this.#socket.on('message', (data: Buffer) => {
      const message = JSON.parse(data.toString())
      this.#requests.get(Number(message.requestId))?.(message)
    })
    this.#socket.on('close', () => {
      const cause = [{ error: { message: 'The connection has closed.' } }]
      for (const request of this.#requests.values()) request({ _tag: 'Exit', exit: { _tag: 'Failure', cause } })
    })
  }

  static async to(server: Client['server']) {
    const client = new Client(server)
    await once(client.#socket, 'open')
    return client
  }

  /** Starts a server of its own. */
  static async start(weft: Weft) {
    return Client.to(await weft.serve())
  }

  /** Makes a call. Given `wanted`, it follows a feed instead, until a value satisfies that. */
  call<T = any>(tag: string, payload: object = {}, wanted?: (value: T) => unknown): Promise<T> {
    const id = ++this.#lastId
    const send = (message: object) => this.#socket.send(JSON.stringify(message))
    send({ _tag: 'Request', id, tag, payload, headers: [] })
    return new Promise<T>((resolve, reject) => {
      this.#requests.set(id, ({ _tag, values, exit }) => {
        if (_tag === 'Exit') {
          const [{ error, defect } = {} as any] = exit.cause ?? []
          if (exit._tag === 'Success') return resolve(exit.value)
          return reject(Object.assign(new Error(`${tag}: ${JSON.stringify(defect)}`), error))
        }
        const found = values.findIndex(wanted ?? (() => true))
        send({ _tag: found < 0 ? 'Ack' : 'Interrupt', requestId: id })
        if (found >= 0) resolve(values[found])
      })
    }).finally(() => this.#requests.delete(id))
  }

  async session(agent: string, cwd: string, preset?: string) {
    return new SessionClient(this, (await this.call('sessions.create', { agent, cwd, preset })).id)
  }

  at(sessionId: string) {
    return new SessionClient(this, sessionId)
  }

  close() {
    this.#socket.terminate()
  }
}

export class SessionClient {
  readonly client: Client
  readonly id: string

  constructor(client: Client, id: string) {
    this.client = client
    this.id = id
  }

  call<T = any>(tag: string, payload: object = {}, wanted?: (value: T) => unknown) {
    return this.client.call(tag, { sessionId: this.id, ...payload }, wanted)
  }

  /** Gives the turn's id. */
  async send(text: string, ...attachments: object[]): Promise<string> {
    return (await this.call('sessions.prompt', { blocks: [{ type: 'text', text }, ...attachments] })).turnId
  }

  result(turnId: string) {
    return this.call('sessions.awaitTurn', { turnId })
  }

  /** Runs a turn, and waits until the session is at rest. */
  async turn(text: string, ...attachments: object[]) {
    const result = await this.result(await this.send(text, ...attachments))
    await this.until('idle')
    return result
  }

  state(wanted: (state: any) => unknown = () => true) {
    return this.call('sessions.watch', {}, wanted)
  }

  until(activity: string) {
    return this.state((state) => state.activity === activity)
  }

  /** Waits until the journal holds a part that matches, as JSON. */
  shows(pattern: RegExp) {
    return this.call('journal.watch', { after: 0 }, (entries) => pattern.test(JSON.stringify(entries)))
  }

  /** Waits until the agent has said this, in however many pieces. */
  says(text: string) {
    let said = ''
    return this.call<any[]>('journal.watch', { after: 0 }, (entries) =>
      (said += entries.map(({ part }) => (part.type === 'text-delta' ? part.delta : '')).join('')).includes(text),
    )
  }

  async items(): Promise<any[]> {
    return (await this.call('journal.page', { count: 2000 })).items
  }

  /** The text of each prompt in the transcript. */
  async prompts(): Promise<string[]> {
    return (await this.items()).flatMap((item) => (item.type === 'prompt' ? item.blocks[0].text : []))
  }

  async queue(): Promise<string[]> {
    return (await this.state()).queue.map(({ preview, state }: any) => `${preview} (${state})`)
  }

  /** Waits for the session's next request, and answers it. */
  async answer(answer: object) {
    const mine = ({ sessionId }: any) => sessionId === this.id
    const request = (await this.client.call<any[]>('policy.pending', {}, (all) => all.some(mine))).find(mine)
    await this.client.call('policy.answer', { requestId: request.id, answer })
    return request
  }
}
