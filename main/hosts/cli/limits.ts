import { Effect } from 'effect'
import type { LandResult } from '../../../common/tasks.ts'
import { claimWhenDue, parkIfPassing, Sessions, unpark } from '../../sessions/index.ts'
import { type LandOptions, Tasks } from '../../tasks/index.ts'
import { tell } from './command.ts'

// A command waits for a usage limit only. Without a network it fails, since that is as often a wrong address.

/** Parks a session whose last turn met a usage limit, and says until when. */
export const parkAtLimit = Effect.fnUntraced(function* (sessionId: string, sequel: string) {
  const result = yield* (yield* Sessions).lastResult(sessionId)
  if (result?.outcome !== 'failed' || result.failure.kind !== 'limit') return undefined
  const parked = yield* parkIfPassing(sessionId, result.failure)
  if (parked)
    yield* tell(
      `Session ${sessionId} waits for its usage limit until ${new Date(parked.until).toLocaleString()}. ${sequel}`,
    )
  return parked
})

/** Has a session go on for as long as its turns end at a usage limit. Gives whether it went on at all. */
export const waitOutLimits = Effect.fnUntraced(function* (sessionId: string) {
  const [sessions, tasks] = [yield* Sessions, yield* Tasks]
  for (let hasGoneOn = false; ; hasGoneOn = true) {
    const parked = yield* parkAtLimit(sessionId, 'Ctrl+C ends the wait.')
    if (!parked) return hasGoneOn
    // The count of tries lasts as long as the command.
    yield* Effect.addFinalizer(() => Effect.ignore(unpark(sessionId)))
    if (!(yield* Effect.onInterrupt(claimWhenDue(parked), () => Effect.ignore(tasks.stop(sessionId))))) return false
    // A parked Land would follow the turn by itself, but the command needs its result.
    yield* tasks.stop(sessionId)
    yield* tasks.settle(sessionId, yield* sessions.retry(sessionId))
  }
})

/** Takes a parked Land up again, until it has landed or failed. */
export const seeLandThrough = Effect.fnUntraced(function* (first: LandResult, options?: LandOptions) {
  const tasks = yield* Tasks
  let result = first
  while (result.parked && (yield* waitOutLimits((yield* tasks.get(first.id)).sessionId))) {
    result = (yield* tasks.land([first.id], options))[0] ?? first
  }
  return result
})
