/** Whether `event` happens within `ms`. */
export function within(ms: number, event: Promise<unknown>): Promise<boolean> {
  return new Promise((resolve) => {
    // After a stall of the event loop, input that came in time is read before the verdict.
    const timer = setTimeout(() => setImmediate(resolve, false), ms)
    void event.then(() => {
      clearTimeout(timer)
      resolve(true)
    })
  })
}
