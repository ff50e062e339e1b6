import { Effect } from 'effect'

/** Lets timers and I/O run between the slices of long synchronous work. */
export const breathe: Effect.Effect<void> = Effect.callback((resume) => void setImmediate(resume, Effect.void))

/** The same between transactions, with a pause in which another process can get the write lock. */
export const shareLock: Effect.Effect<void> = Effect.sleep(2)

const SLICE_MS = 8

/** Repeats `step` while it has more to do and the slice lasts. Tells whether there is more. */
export function withinSlice(step: () => boolean): boolean {
  const deadline = performance.now() + SLICE_MS
  while (step()) if (performance.now() > deadline) return true
  return false
}

/** Runs work that yields wherever it can pause, a slice at a time. */
export const inSlices = <A>(start: () => Generator<void, A>): Effect.Effect<A> =>
  Effect.gen(function* () {
    const work = start()
    let step = work.next()
    while (!step.done) {
      if (withinSlice(() => !(step = work.next()).done)) yield* breathe
    }
    return step.value
  })
