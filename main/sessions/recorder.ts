import { Effect, Latch, type Scope, Semaphore } from 'effect'
import type { WeftError } from '../../common/errors.ts'
import { type Entry, opensTurn, type Part, Sequencer } from '../../common/transcript/index.ts'
import { Journal, SessionStore } from '../history/index.ts'
import { Secrets } from '../settings/index.ts'
import type { Sql } from '../storage/database.ts'
import { Frame } from './frame.ts'

/** Each commit costs the window a layout and a paint. 25 a second still read as a flow. */
const FRAME = '40 millis'
const FULL_FRAME = 256 * 1024

/** Writes a session's parts to the journal, one transaction a frame. Windows read them from there. */
export interface Recorder {
  add(parts: readonly Part[]): void
  /** Commits what has been added. */
  readonly flush: Effect.Effect<void, WeftError>
  /** Commits what has been added and then `part`, in whose transaction `alongside` runs. The caller holds the lease. */
  commit(part: Part, alongside: (sql: Sql) => void): Effect.Effect<void, WeftError>
  /** Commits at once if much is waiting, or if the last commit failed. A fast agent is slowed by waiting for it. */
  readonly keepUp: Effect.Effect<void, WeftError>
  /** Keeps other processes from writing to the session until the scope closes. */
  readonly hold: Effect.Effect<void, WeftError, Scope.Scope>
  /** The index of a committed tool call of this turn. */
  itemOf(toolCallId: string): number
  /** The index of the latest committed prompt. */
  readonly latestPrompt: () => number
  /** Goes up whenever another process turns out to have written to the session. */
  readonly foreignWrites: () => number
}

export const makeRecorder = Effect.fnUntraced(function* (sessionId: string) {
  const journal = yield* Journal
  const store = yield* SessionStore
  const frame = new Frame((yield* Secrets).redactor)
  const inOrder = (yield* Semaphore.make(1)).withPermits(1)
  const due = yield* Latch.make()
  const items = new Map<string, number>()
  let sequencer = new Sequencer(yield* journal.position(sessionId))
  let unsaved: Entry[] = []
  let foreignWrites = 0
  let latestPrompt = 0
  let held = false

  const lease = Effect.gen(function* () {
    yield* store.lease(sessionId)
    const position = yield* journal.position(sessionId)
    if (position.seq === sequencer.position.seq && unsaved.length === 0) return
    sequencer = new Sequencer(position)
    unsaved = []
    foreignWrites++
  })

  const commit = Effect.fnUntraced(function* (last?: Part, alongside?: (sql: Sql) => void) {
    if (unsaved.length > 0) {
      // The last commit failed, perhaps halfway.
      const { seq } = yield* journal.position(sessionId)
      unsaved = unsaved.filter((entry) => entry.seq > seq)
    }
    if (last) frame.add(last)
    for (const { part, at } of frame.take()) {
      const entry = sequencer.place(part, at)
      if (opensTurn(part)) {
        items.clear()
        latestPrompt = entry.item
      }
      if ('toolCallId' in part) items.set(part.toolCallId, entry.item)
      unsaved.push(entry)
    }
    yield* journal.append(sessionId, unsaved, alongside).pipe(
      // The part must not be written later without its rows.
      Effect.tapError(() => Effect.sync(() => last && sequencer.takeBack(unsaved.pop() as Entry))),
    )
    unsaved = []
  })

  const flush = Effect.suspend(() => {
    if (held) return commit()
    return frame.weight === 0 ? Effect.void : Effect.scoped(Effect.andThen(lease, commit()))
  }).pipe(inOrder, Effect.uninterruptible)

  const flushOrLog = Effect.catch(flush, (error) => Effect.logWarning(error.message))
  yield* Effect.addFinalizer(() => flushOrLog)
  yield* due.await.pipe(
    Effect.andThen(due.close),
    Effect.andThen(flushOrLog),
    Effect.andThen(Effect.sleep(FRAME)),
    Effect.forever,
    Effect.forkScoped,
  )

  const recorder: Recorder = {
    add(parts) {
      for (const part of parts) frame.add(part)
      due.openUnsafe()
    },
    flush,
    commit: (part, alongside) => commit(part, alongside).pipe(inOrder, Effect.uninterruptible),
    keepUp: Effect.suspend(() => (frame.weight > FULL_FRAME || unsaved.length > 0 ? flush : Effect.void)),
    hold: Effect.acquireRelease(inOrder(Effect.map(lease, () => void (held = true))), () =>
      Effect.andThen(flushOrLog, inOrder(Effect.sync(() => (held = false)))),
    ),
    itemOf: (toolCallId) => items.get(toolCallId) ?? latestPrompt,
    latestPrompt: () => latestPrompt,
    foreignWrites: () => foreignWrites,
  }
  return recorder
})
