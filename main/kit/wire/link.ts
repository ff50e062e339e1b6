import { setTimeout as sleep } from 'node:timers/promises'
import { Deferred, Effect } from 'effect'
import { within } from '../deadline.ts'
import { AcpTimeout, ConnectionClosed, type RequestError } from '../errors.ts'
import type { Limits } from '../limits.ts'
import { callListener } from '../listener.ts'
import { type AgentProcess, describeExit } from '../process/agent-process.ts'
import type { AuthMethodInfo } from '../types/agent.ts'
import type { ConnectAgentOptions } from '../types/connection.ts'
import { at, type Json, object } from './json.ts'
import { LineReader } from './line-reader.ts'
import { MessageFinder } from './message-finder.ts'
import { requestError } from './request-errors.ts'
import { RpcPeer } from './rpc.ts'

export type Outcome = { readonly result: Json } | { readonly error: Exclude<RequestError, AcpTimeout> }

/** An agent that leaves this much of our answers unread is not read from either, until it catches up. */
const MAX_UNREAD_BYTES = 64 * 2 ** 20

const PING = '_ping'

const withoutMeta = (message: Json): Json => ({ ...message, params: { ...object(message.params), _meta: '[hidden]' } })

const sizeOf = (bytes: number): string => (bytes < 2 ** 20 ? `${bytes} bytes` : `${Math.round(bytes / 2 ** 20)} MiB`)

/** An agent's process and the messages on its pipes, which end together. */
export class Link {
  readonly name: string
  readonly process: AgentProcess
  readonly limits: Limits
  readonly peer: RpcPeer
  readonly reader: LineReader
  authMethods: readonly AuthMethodInfo[] = []
  /** Set as soon as nothing more can be sent. */
  closed: ConnectionClosed | undefined
  readonly #ended = Deferred.makeUnsafe<ConnectionClosed>()
  readonly #endListeners = new Set<(error: ConnectionClosed) => void>()
  readonly #finder = new MessageFinder()
  readonly #onTraffic: ConnectAgentOptions['onTraffic']

  constructor(name: string, process: AgentProcess, limits: Limits, onTraffic: ConnectAgentOptions['onTraffic']) {
    this.name = name
    this.process = process
    this.limits = limits
    this.#onTraffic = onTraffic
    this.peer = new RpcPeer((message) => this.#write(message))
    this.reader = new LineReader(process.stdout, {
      maxLineBytes: limits.maxMessageBytes,
      onLine: (line) => this.#receive(line),
      onOverflow: () => {
        const limit = sizeOf(limits.maxMessageBytes)
        void this.end('message-too-large', `${name} sent a message larger than the limit of ${limit}, and was stopped.`)
      },
    })
    process.stdin.on('drain', () => this.reader.release(this))
    process.onExit(() => this.reader.drain())
    void process.gone.then(() => this.end('exited', `${name} ${describeExit(process.report)}.`))
  }

  get ended(): Effect.Effect<ConnectionClosed> {
    return Deferred.await(this.#ended)
  }

  /** Returns a function that removes the listener. */
  onEnd(listener: (error: ConnectionClosed) => void): () => void {
    this.#endListeners.add(listener)
    return () => void this.#endListeners.delete(listener)
  }

  /** `onOutcome` runs once, before any later message is handled. Returns a function that withdraws the request. */
  send(method: string, params: object, onOutcome: (outcome: Outcome) => void): () => void {
    if (this.closed) {
      onOutcome({ error: this.closed })
      return () => {}
    }
    const forget = this.onEnd((error) => onOutcome({ error }))
    const withdraw = this.peer.request(method, params, (reply) => {
      forget()
      onOutcome('error' in reply ? { error: requestError(method, reply.error, this) } : reply)
    })
    return () => {
      forget()
      withdraw()
    }
  }

  /** `read` runs before any later message is handled; the Effect goes on once the messages at hand have been. */
  requestWith<A>(
    method: string,
    params: object,
    read: (result: Json) => A,
    timeoutMs = this.limits.requestTimeoutMs,
  ): Effect.Effect<A, RequestError> {
    const answer = Effect.callback<A, RequestError>((resume) => {
      const withdraw = this.send(method, params, (outcome) => {
        const next = 'error' in outcome ? Effect.fail(outcome.error) : Effect.succeed(read(outcome.result))
        queueMicrotask(() => resume(next))
      })
      return Effect.sync(withdraw)
    })
    if (timeoutMs === Infinity) return answer
    return Effect.timeoutOrElse(answer, {
      duration: timeoutMs,
      orElse: () => Effect.fail(this.timeout(method, timeoutMs)),
    })
  }

  request(method: string, params: object, timeoutMs?: number): Effect.Effect<Json, RequestError> {
    return this.requestWith(method, params, (result) => result, timeoutMs)
  }

  /** Ends an agent that stops answering. Any answer to the unknown method counts, an error too. */
  async keepHeartbeat(everyMs: number): Promise<void> {
    while (!this.closed) {
      await sleep(everyMs, undefined, { ref: false })
      const answered = await within(everyMs, new Promise((resolve) => this.send(PING, {}, resolve)))
      // While its output is held back, the answer may be waiting in the pipe.
      if (!answered && !this.process.stdout.isPaused())
        await this.end('unresponsive', `${this.name} stopped answering, and was ended.`)
    }
  }

  timeout(method: string, timeoutMs: number): AcpTimeout {
    const message = `${this.name} did not answer ${method} within ${timeoutMs / 1000} s.`
    return new AcpTimeout({ message, method, timeoutMs })
  }

  close(): Promise<void> {
    return this.end('closed', `The connection to ${this.name} was closed.`)
  }

  /** Fails all that is waiting, and resolves once the process tree has stopped. The first reason given stands. */
  async end(reason: ConnectionClosed['reason'], message: string): Promise<void> {
    if (!this.closed) {
      this.peer.withdrawAll()
      this.closed = new ConnectionClosed({ ...this.process.report, reason, message })
      this.reader.discard()
      if (reason === 'exited') Deferred.doneUnsafe(this.#ended, Effect.succeed(this.closed))
      for (const listener of this.#endListeners) listener(this.closed)
      this.#endListeners.clear()
    }
    await this.process.stop()
    Deferred.doneUnsafe(this.#ended, Effect.succeed(this.closed))
  }

  #write(message: Json): void {
    if (this.closed) return
    const line = JSON.stringify(message)
    const secret = message.method === 'initialize' && at(message, 'params', '_meta') !== undefined
    if (message.method !== PING)
      callListener(this.#onTraffic, 'sent', secret ? JSON.stringify(withoutMeta(message)) : line)
    this.#finder.noteSent(line)
    const { stdin } = this.process
    stdin.write(`${line}\n`)
    if (message.method === undefined && stdin.writableLength > MAX_UNREAD_BYTES) this.reader.hold(this)
  }

  #receive(line: string): void {
    const { message, noise } = this.#finder.find(line)
    if (noise !== undefined) {
      callListener(this.#onTraffic, 'noise', noise)
      this.process.noteNoise(noise)
    }
    if (!message) return
    if (this.#onTraffic && at(message, 'error', 'data', 'method') !== PING)
      callListener(this.#onTraffic, 'received', noise ? line.slice(noise.length) : line)
    this.peer.receive(message, line.length)
  }
}
