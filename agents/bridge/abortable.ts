/** Waits for a promise, but rejects as soon as the signal fires. */
export function abortable<T>(promise: Promise<T>, signal: AbortSignal): Promise<T> {
  return new Promise((resolve, reject) => {
    const abort = (): void => reject(signal.reason as Error)
    if (signal.aborted) abort()
    signal.addEventListener('abort', abort, { once: true })
    void promise.then(resolve, reject).finally(() => signal.removeEventListener('abort', abort))
  })
}

/**
 * Follows a generator until the signal fires, even one that pays it no heed. That one is closed once it next yields.
 * While `mustFinish` holds, it is followed to its own end.
 */
export async function* untilAborted<Item, Result>(
  source: AsyncGenerator<Item, Result, undefined>,
  signal: AbortSignal,
  observe: (item: Item) => void,
  mustFinish = (): boolean => false,
): AsyncGenerator<Item, Result, undefined> {
  try {
    while (true) {
      if (!mustFinish()) signal.throwIfAborted()
      const step = await (mustFinish() ? source.next() : abortable(source.next(), signal))
      if (step.done) return step.value
      observe(step.value)
      yield step.value
    }
  } finally {
    source.return(undefined as Result).catch(() => {})
  }
}
