import { Effect, FiberMap, Stream } from 'effect'
import type { WeftError } from '../../common/errors.ts'
import { SessionStore } from '../history/index.ts'
import { Sessions, unpark } from '../sessions/index.ts'
import { Database, type Sql } from '../storage/database.ts'
import { Tasks } from '../tasks/index.ts'
import { taskOf } from '../workspace/index.ts'
import { narrowToParent } from './presets.ts'
import { isUnderWay } from './report.ts'
import { abandoned, type Delegation, DELEGATION_TOPIC, delegationsOf, isAtWork, setAtWork } from './rows.ts'

type Child = Omit<Delegation, 'minder'>

const CHILD_GOES_ON = 'Weft was restarted during your last turn. Go on from where you were, and do nothing twice.'

const parentGoesOn = (children: readonly Child[]): string =>
  `Weft was restarted during your last turn. The tasks that you started go on (${children.map(({ task }) => task).join(', ')}), so do not start them again. Call wait_for_tasks for their results, and go on from where you were.`

/** Sees the work of delegated tasks through to its end: past its check, a Stop of the parent, and a restart. */
export const makeMinding = Effect.gen(function* () {
  const database = yield* Database
  const sessions = yield* Sessions
  const store = yield* SessionStore
  const tasks = yield* Tasks
  const context = yield* Effect.context<Effect.Services<ReturnType<typeof narrowToParent | typeof taskOf>>>()
  /** By child. A later prompt replaces the fiber, since it ends after those before it. */
  const minded = yield* FiberMap.make<string>()

  const change = <A>(body: (sql: Sql) => A): Effect.Effect<A, WeftError> => database.transaction(body, DELEGATION_TOPIC)

  const untilEnded = (children: readonly string[]): Effect.Effect<unknown, WeftError> =>
    database.commits(DELEGATION_TOPIC).pipe(
      Stream.filterEffect(() => database.read((sql) => !children.some((child) => isAtWork(sql, child)))),
      Stream.runHead,
    )

  const untilAtRest = (task: string): Effect.Effect<unknown, WeftError> =>
    Stream.runHead(Stream.filter(tasks.watchOne(task), (now) => !isUnderWay(now)))

  const stopTask = Effect.fnUntraced(function* (task: string) {
    yield* Effect.forEach((yield* taskOf(task)).sessions, (id) => Effect.andThen(sessions.stop(id), unpark(id)))
    yield* tasks.stop(task)
  }, Effect.provide(context))

  const keepNarrow = ({ parent, child }: Child): Effect.Effect<never, WeftError> =>
    store.watch(parent).pipe(
      Stream.changesWith((before, after) => before.preset === after.preset),
      Stream.drop(1),
      Stream.runForEach((record) => narrowToParent(record, child)),
      Effect.andThen(Effect.never),
      Effect.provide(context),
    )

  /** When Weft quits, this is interrupted and the row stays at work, for the next process to take up. */
  const mind = (delegation: Child, turnId: string | undefined): Effect.Effect<unknown> => {
    const { task, child } = delegation
    const stoppedElsewhere = Effect.andThen(untilEnded([child]), stopTask(task))
    // After its turn and its check, a task may still be parked at a usage limit, or be under review.
    const work = Effect.andThen(turnId === undefined ? Effect.void : tasks.settle(child, turnId), untilAtRest(task))
    return Effect.raceAllFirst([work, stoppedElsewhere, keepNarrow(delegation)]).pipe(
      Effect.ignore({ log: 'Warn' }),
      Effect.andThen(change((sql) => setAtWork(sql, child, false))),
      Effect.ignore({ log: 'Warn' }),
      FiberMap.run(minded, child),
    )
  }

  const send = Effect.fnUntraced(function* (delegation: Child, text: string) {
    const { child } = delegation
    const { turnId } = yield* sessions.enqueue(child, [{ type: 'text', text }])
    yield* FiberMap.remove(minded, child)
    yield* change((sql) => setAtWork(sql, child, true))
    yield* mind(delegation, turnId)
  }, Effect.uninterruptible)

  const stopChildren = Effect.fnUntraced(
    function* (parent: string) {
      for (const { task, child, minder } of yield* database.read((sql) => delegationsOf(sql, parent))) {
        // What the user has set going in a finished task is not the parent's to stop.
        if (minder === null) continue
        yield* FiberMap.remove(minded, child)
        yield* change((sql) => setAtWork(sql, child, false))
        yield* stopTask(task)
      }
    },
    Effect.ignore({ log: 'Warn' }),
  )
  yield* sessions.onStop(stopChildren)

  const resumeChild = Effect.fnUntraced(function* (delegation: Child) {
    const { child } = delegation
    const held = yield* sessions.queue(child)
    const wasCutShort = (yield* store.get(child)).outcome === 'interrupted'
    const goingOn = wasCutShort ? yield* sessions.retry(child, CHILD_GOES_ON) : undefined
    yield* sessions.resumeQueue(child)
    return held.at(-1)?.id ?? goingOn
  })

  /** Takes up the work that an ended process left. Given no parent, it also has each parent that was in a turn go on. */
  const resume = Effect.fnUntraced(
    function* (parent: string | undefined) {
      if ((yield* database.read((sql) => abandoned(sql, parent))).length === 0) return
      // In one transaction, so that of several processes one gets them all.
      const claimed = yield* change((sql) => {
        const rows = abandoned(sql, parent)
        for (const { child } of rows) setAtWork(sql, child, true)
        return rows
      })
      for (const delegation of claimed)
        yield* mind(delegation, yield* Effect.orElseSucceed(resumeChild(delegation), () => undefined))
      for (const id of parent === undefined ? new Set(claimed.map((row) => row.parent)) : []) {
        const { outcome, archived } = yield* store.get(id)
        const text = parentGoesOn(yield* database.read((sql) => delegationsOf(sql, id)))
        if (outcome === 'interrupted' && !archived)
          yield* sessions.enqueue(id, [{ type: 'text', text }], { automatic: true })
      }
    },
    Effect.ignore({ log: 'Warn' }),
    Effect.uninterruptible,
  )

  return { change, send, untilEnded, untilAtRest, resume }
})
