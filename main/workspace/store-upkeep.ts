import { Effect, FiberMap } from 'effect'
import type { Database } from '../storage/database.ts'
import { liveSnapshots } from './checkpoints/rows.ts'
import { Sites } from './sites.ts'
import type { Site } from './snapshots/store.ts'
import { compactStore, holdsDiscardedPacks, sweepStore } from './snapshots/upkeep.ts'

/** Turns or deletions in a row share one round of upkeep. */
const DELAY_MS = 2000

/** Looks after stores in the background. What is still due when Weft quits is done then. */
export const makeUpkeep = Effect.gen(function* () {
  const sites = yield* Sites
  const context = yield* Effect.context<Database>()
  const due = new Map<string, { site: Site; sweep: boolean }>()

  const run = Effect.fnUntraced(
    function* (store: string) {
      const { site, sweep } = due.get(store) ?? {}
      due.delete(store)
      if (!site) return
      const live = liveSnapshots(site.origin)
      yield* sweep || holdsDiscardedPacks(site) ? sites.locked(site)(sweepStore(site, live)) : compactStore(site, live)
    },
    (effect, store) => Effect.catch(effect, ({ message }) => Effect.logWarning(`${store} was not tidied: ${message}`)),
    Effect.uninterruptible,
    Effect.provide(context),
  )
  yield* Effect.addFinalizer(() => Effect.forEach([...due.keys()], run))
  const timers = yield* FiberMap.make<string>()

  const schedule = (site: Site, sweep: boolean): Effect.Effect<unknown> =>
    Effect.suspend(() => {
      due.set(site.store, { site, sweep: sweep || (due.get(site.store)?.sweep ?? false) })
      return FiberMap.run(timers, site.store, Effect.delay(run(site.store), DELAY_MS))
    })

  return {
    /** Saves space after a turn. */
    tidy: (site: Site): Effect.Effect<unknown> => schedule(site, false),
    /** Removes the text that only a deleted session's checkpoints held. */
    sweep: (site: Site): Effect.Effect<unknown> => schedule(site, true),
  }
})
