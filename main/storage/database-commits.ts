import { Effect, Queue, Stream } from 'effect'
import type { Sql } from './database-connection.ts'

/** Other processes' commits are looked for often while they keep coming, and rarely otherwise. */
const POLL_MS = { busy: 25, idle: 250 }

/** Tells listeners of commits: this process's at once, and others' by polling, only while someone listens. */
export class Commits {
  readonly #sql: Sql
  readonly #listeners = new Set<{ readonly topic: string; wake(): void }>()
  #poller: NodeJS.Timeout | undefined
  #seenVersion: number | undefined

  constructor(sql: Sql) {
    this.#sql = sql
  }

  announce(topics: readonly string[]): void {
    for (const listener of this.#listeners) if (topics.includes(listener.topic)) listener.wake()
  }

  listen(topic: string): Stream.Stream<void> {
    return Stream.callback<void>(
      (queue) => {
        const listener = { topic, wake: () => void Queue.offerUnsafe(queue, undefined) }
        const add = Effect.sync(() => {
          if (this.#listeners.add(listener).size === 1) {
            this.#seenVersion = this.#dataVersion()
            this.#poll(POLL_MS.idle)
          }
          listener.wake()
        })
        const remove = Effect.sync(() => {
          this.#listeners.delete(listener)
          if (this.#listeners.size === 0) this.stop()
        })
        return Effect.acquireRelease(add, () => remove)
      },
      { bufferSize: 1, strategy: 'sliding' },
    )
  }

  stop(): void {
    clearTimeout(this.#poller)
  }

  #poll(delay: number): void {
    this.#poller = setTimeout(() => {
      const version = this.#dataVersion()
      const changed = version !== this.#seenVersion
      this.#seenVersion = version
      this.#poll(changed ? POLL_MS.busy : Math.min(delay * 1.5, POLL_MS.idle))
      if (changed) for (const listener of this.#listeners) listener.wake()
    }, delay).unref()
  }

  #dataVersion(): number | undefined {
    try {
      return this.#sql.get<{ data_version: number }>('PRAGMA data_version')?.data_version
    } catch {
      // Wakes the listeners, whose own reads will report the failure.
      return undefined
    }
  }
}
