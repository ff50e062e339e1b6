import { Context, Effect, Fiber, FiberMap, Layer, Stream } from 'effect'
import { WeftError } from '../../common/errors.ts'
import { ownIdentity } from '../processes/index.ts'
import { accountFor, handOff } from '../runs/index.ts'
import { Sessions } from '../sessions/index.ts'
import { settingsFor, Tasks } from '../tasks/index.ts'
import { authorOf, authorSession, taskOf, updateTask } from '../workspace/index.ts'

const review = Effect.fnUntraced(function* (taskId: string, agent: string) {
  const task = yield* taskOf(taskId)
  const author = yield* authorSession(task)
  const account = yield* accountFor(author, { review: true })
  const reviewer = yield* handOff(author, { agent, account, purpose: 'review' })
  const sessions = yield* Sessions
  // A review of files that the author is changing again would be of no use.
  yield* Effect.onInterrupt(sessions.idle(reviewer), () => sessions.stop(reviewer))
  const [ended] = yield* sessions.summaries([reviewer])
  if (ended?.outcome === 'error') return yield* new WeftError({ message: 'Its session says why.' })
  yield* updateTask(taskId, { reviewed: task.measure?.version })
})

/** Waits for the author's turn and the check after it, and then has the work reviewed if it is new and sound so far. */
const reviewAfter = Effect.fnUntraced(function* (sessionId: string, turnId: string, agent: string) {
  yield* updateTask(sessionId, { reviewDue: ownIdentity() })
  const { id, check, landing, unresolved, files } = yield* (yield* Tasks).settle(sessionId, turnId)
  const { outcome } = yield* (yield* Sessions).awaitTurn(sessionId, turnId)
  const task = yield* taskOf(id)
  const isSound =
    outcome === 'answered' && unresolved.length === 0 && !['failed', 'refused'].includes(check?.status ?? '')
  const isNew = files > 0 && task.measure?.version !== task.reviewed && !task.outcome && !task.worktree?.outcome
  if (!isSound || !isNew || landing) return
  yield* Effect.catch(review(id, agent), ({ message }) =>
    updateTask(id, { problem: { message: `The review by ${agent} failed. ${message}` } }),
  )
})

const make = Effect.gen(function* () {
  const following = yield* FiberMap.make<string>()

  const onTurnStarted = Effect.fnUntraced(function* (sessionId: string, turnId: string) {
    const task = yield* taskOf(sessionId)
    // What a delegated task did is reviewed as part of its parent's work.
    if (!task.worktree || task.parent || task.landing || authorOf(task) !== sessionId) return
    const { reviewer } = yield* settingsFor(task)
    if (!reviewer) return
    const followed = reviewAfter(sessionId, turnId, reviewer).pipe(
      Effect.ignore({ log: 'Warn' }),
      // Not cleared on an interruption: that comes from the next turn, which has set `reviewDue` for its own review.
      Effect.andThen(Effect.ignore(updateTask(task.id, { reviewDue: undefined }))),
    )
    yield* FiberMap.run(following, task.id, followed)
  })

  yield* Stream.runForEach(yield* (yield* Sessions).turnEvents, ({ type, sessionId, turnId }) =>
    type === 'started' ? Effect.ignore(onTurnStarted(sessionId, turnId), { log: 'Warn' }) : Effect.void,
  ).pipe(Effect.forkScoped)

  return SecondAgent.of({
    settle: Effect.fnUntraced(function* (taskId) {
      for (
        let fiber = FiberMap.getUnsafe(following, taskId);
        fiber._tag === 'Some';
        fiber = FiberMap.getUnsafe(following, taskId)
      ) {
        yield* Fiber.await(fiber.value)
      }
    }),
  })
})

/** Has a project's `reviewer` review each task before it reads as ready. */
export class SecondAgent extends Context.Service<
  SecondAgent,
  {
    /** Waits until this process has no review of the task running or due. */
    settle(taskId: string): Effect.Effect<void>
  }
>()('weft/SecondAgent') {
  static readonly layer = Layer.effect(SecondAgent, make)
}
