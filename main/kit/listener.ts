/** Calls one of the caller's listeners. One that throws or rejects must not break the connection. */
export function callListener<Args extends unknown[]>(
  listener: ((...args: Args) => unknown) | undefined,
  ...args: Args
): void {
  try {
    const result = listener?.(...args)
    if (result instanceof Promise) result.catch(() => {})
  } catch {}
}
