interface Envelope<Body> {
  readonly id: number
  readonly body: Body
  readonly error?: string
}

/** Calls a worker that uses `answerCalls`. It starts with the first call. */
export function callsTo<Request, Reply>(start: () => Worker): (request: Request) => Promise<Reply> {
  const waiting = new Map<number, PromiseWithResolvers<Reply>>()
  let worker: Worker | undefined
  let lastId = 0

  function connect(): Worker {
    const started = start()
    started.onmessage = ({ data: { id, body, error } }: MessageEvent<Envelope<Reply>>) => {
      if (error === undefined) waiting.get(id)?.resolve(body)
      else waiting.get(id)?.reject(new Error(error))
      waiting.delete(id)
    }
    started.onerror = (event) => {
      for (const { reject } of waiting.values()) reject(new Error(event.message || 'The worker did not load.'))
      waiting.clear()
      started.terminate()
      worker = undefined
    }
    return started
  }

  return (body) => {
    const reply = Promise.withResolvers<Reply>()
    waiting.set(++lastId, reply)
    worker ??= connect()
    worker.postMessage({ id: lastId, body })
    return reply.promise
  }
}

export function answerCalls<Request, Reply>(answer: (request: Request) => Reply | Promise<Reply>): void {
  self.onmessage = async ({ data: { id, body } }: MessageEvent<Envelope<Request>>) => {
    try {
      self.postMessage({ id, body: await answer(body) })
    } catch (error) {
      self.postMessage({ id, error: String(error) })
    }
  }
}
