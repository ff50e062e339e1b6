import { EventEmitter, once } from 'node:events'
import { exitStatus, forModel, onOutput } from './command-output.ts'
import { Ends } from './limits.ts'
import type { RunningCommand } from './process-group.ts'

/** A command that runs on in the background. */
class Job {
  readonly stop: () => void
  readonly #id: string
  readonly #started = Date.now()
  readonly #events = new EventEmitter()
  #unread = new Ends()
  #end?: string

  constructor(id: string, running: RunningCommand) {
    this.#id = id
    this.stop = running.stop
    onOutput(running, (text) => {
      this.#unread.add(text)
      this.#events.emit('change')
    })
    void exitStatus(running)
      .then(
        (status) => `has ended with exit status ${status}`,
        (error: Error) => `could not start: ${error.message}`,
      )
      .then((end) => {
        this.#end = end
        this.#events.emit('change')
      })
  }

  /** Waits until the job ends, `awaited` is in its new output or the time is up. Gives its state and that output. */
  async report(seconds: number, cancel: AbortSignal, awaited?: string): Promise<string> {
    const signal = AbortSignal.any([cancel, AbortSignal.timeout(Math.ceil(seconds * 1000))])
    const output = (): string => forModel(this.#unread.toString())
    while (!signal.aborted && !this.#end && !(awaited && output().includes(awaited.trimEnd())))
      await once(this.#events, 'change', { signal }).catch(() => {})
    // Nobody would read the result, so the output stays for the next call.
    cancel.throwIfAborted()
    const text = output()
    this.#unread = new Ends()
    const state = this.#end ?? `has been running for ${Math.round((Date.now() - this.#started) / 1000)} s`
    return `Job ${this.#id} ${state}. ${text ? `New output:\n${text}` : 'No new output.'}`
  }
}

/** A session's background commands. They end with it. */
export class Jobs {
  readonly #jobs = new Map<string, Job>()

  add(running: RunningCommand): Job {
    // Not a counter, which would start again in a reopened session and give an old id to a new job.
    const id = crypto.randomUUID().slice(0, 6)
    const job = new Job(id, running)
    this.#jobs.set(id, job)
    return job
  }

  get(id: string): Job {
    const job = this.#jobs.get(id)
    if (job) return job
    throw new Error(`There is no job ${id}. Jobs end when the session is closed or reopened, so start it again.`)
  }
}
