import { isObject, type Json, number, object, string } from './json.ts'

export const ErrorCode = {
  methodNotFound: -32601,
  invalidParams: -32602,
  internal: -32603,
  cancelled: -32800,
  authRequired: -32000,
  notFound: -32002,
} as const

export interface RpcError {
  readonly code: number
  readonly message: string
  readonly data?: unknown
}

export type Reply = { readonly result: Json } | { readonly error: RpcError }

/** A request from the agent. Only the first answer is sent. */
export interface IncomingRequest {
  readonly method: string
  readonly params: Json
  readonly answer: (reply: Reply) => void
  /** Set by whoever is working on the answer. */
  onWithdrawn?: () => void
}

export interface RpcHandlers {
  /** `size` is the length of the message on the wire. */
  onNotification(method: string, params: Json, size: number): void
  onRequest(request: IncomingRequest): void
}

const MAX_OPEN_REQUESTS = 1000

function replyOf({ result, error }: Json): Reply {
  if (!isObject(error)) return { result: object(result) }
  return {
    error: { code: number(error.code) ?? ErrorCode.internal, message: string(error.message) ?? '', data: error.data },
  }
}

/**
 * JSON-RPC over lines. Every message is handled at once, in the order of the wire, and unknown fields are kept. The
 * SDK's client does neither, and takes ten times as long over an update.
 */
export class RpcPeer {
  handlers: RpcHandlers | undefined
  readonly #write: (message: Json) => void
  readonly #awaited = new Map<unknown, (reply: Reply) => void>()
  readonly #incoming = new Map<unknown, IncomingRequest>()
  #nextId = 0

  constructor(write: (message: Json) => void) {
    this.#write = write
  }

  notify(method: string, params: object): void {
    this.#write({ jsonrpc: '2.0', method, params })
  }

  /** Returns a function that withdraws the request. */
  request(method: string, params: object, onReply: (reply: Reply) => void): () => void {
    const id = this.#nextId++
    this.#awaited.set(id, onReply)
    this.#write({ jsonrpc: '2.0', id, method, params })
    return () => {
      if (this.#awaited.delete(id)) this.notify('$/cancel_request', { requestId: id })
    }
  }

  receive(message: Json, size: number): void {
    const { id, method } = message
    if (typeof method !== 'string') {
      const onReply = this.#awaited.get(id)
      this.#awaited.delete(id)
      onReply?.(replyOf(message))
    } else if (id != null) this.#serve(id, method, object(message.params))
    else if (method === '$/cancel_request') this.#withdraw(object(message.params).requestId)
    else this.handlers?.onNotification(method, object(message.params), size)
  }

  /** Gives up on everything that the agent is waiting for. */
  withdrawAll(): void {
    for (const id of this.#incoming.keys()) this.#withdraw(id)
  }

  #withdraw(id: unknown): void {
    const request = this.#incoming.get(id)
    request?.onWithdrawn?.()
    request?.answer({ error: { code: ErrorCode.cancelled, message: 'Request cancelled' } })
  }

  #serve(id: unknown, method: string, params: Json): void {
    let answered = false
    const answer = (reply: Reply): void => {
      if (answered) return
      answered = true
      this.#incoming.delete(id)
      this.#write({ jsonrpc: '2.0', id, ...reply })
    }
    if (!this.handlers || this.#incoming.size >= MAX_OPEN_REQUESTS) {
      return answer({ error: { code: ErrorCode.internal, message: 'The client cannot take this request now' } })
    }
    const request = { method, params, answer }
    this.#incoming.set(id, request)
    this.handlers.onRequest(request)
  }
}
