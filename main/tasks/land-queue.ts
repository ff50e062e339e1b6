import { Cause, Effect, Exit, Fiber, FiberMap, Option } from 'effect'
import { messageOf, WeftError } from '../../common/errors.ts'
import type { LandingStep, LandResult } from '../../common/tasks.ts'
import { isAlive, ownIdentity } from '../processes/index.ts'
import type { Database } from '../storage/database.ts'
import { measureTask, queueFor, taskOf, undoLanding, updateTask } from '../workspace/index.ts'
import { runCheck, settingsFor } from './checking.ts'
import { draftIfNeeded } from './draft.ts'
import { type LandOptions, landTask, recoverLandings, setStep } from './land.ts'

const STOPPED = 'Land was stopped.'
const MOST_PARKINGS = 9

function failureIn(cause: Cause.Cause<WeftError>): WeftError {
  if (Cause.hasInterrupts(cause)) return new WeftError({ message: STOPPED })
  const error = Cause.squash(cause)
  return error instanceof WeftError ? error : new WeftError({ message: messageOf(error), detail: Cause.pretty(cause) })
}

/** Another process may have the same task in its queue, and then it is that one's to mark. */
const leaveQueue = Effect.fnUntraced(
  function* (id: string, failure?: WeftError) {
    const problem =
      failure && failure.message !== STOPPED ? { message: failure.message, detail: failure.detail } : undefined
    yield* updateTask(id, ({ landing }) =>
      landing && landing.runner.pid !== process.pid && isAlive(landing.runner) ? {} : { landing: undefined, problem },
    )
  },
  (effect) => Effect.ignore(effect),
)

/** A Land does not wait in the queue for its agent's limit to end, since that would hold up every other task. */
const park = Effect.fnUntraced(function* (id: string, { keepCommits }: LandOptions, times: number, error: WeftError) {
  if ((error.kind !== 'limit' && error.kind !== 'network') || times > MOST_PARKINGS) return yield* error
  yield* updateTask(id, { parkedLand: { keepCommits, times } })
  const message = `${error.message}\nLand goes on when the agent does.`
  return { id, landed: false, parked: true, message, notes: [] }
})

const landInTurn = Effect.fnUntraced(
  function* (id: string, options: LandOptions, earlier: Effect.Effect<unknown>) {
    const { landing, parkedLand } = yield* taskOf(id)
    const mark = (step: LandingStep): Effect.Effect<unknown, WeftError, Database> =>
      updateTask(id, (now) =>
        now.landing && now.landing.runner.pid !== process.pid
          ? {}
          : { landing: { step, runner: ownIdentity() }, problem: undefined, parkedLand: undefined },
      )
    yield* mark('queued')
    // Outside the queue, so that several tasks are drafted at once.
    if (!landing && options.message === undefined) yield* draftIfNeeded(id, mark('draft'))
    yield* mark('queued')
    yield* earlier
    const result: LandResult = yield* (yield* queueFor(yield* taskOf(id)))(landTask(id, options)).pipe(
      Effect.catch((error) => park(id, options, (parkedLand?.times ?? 0) + 1, error)),
    )
    return result
  },
  (effect, id) =>
    Effect.onExit(effect, (exit) =>
      Effect.gen(function* () {
        if (Exit.isFailure(exit) || !exit.value.landed) yield* Effect.ignore(Effect.flatMap(taskOf(id), measureTask))
        yield* leaveQueue(id, Exit.isFailure(exit) ? failureIn(exit.cause) : undefined)
      }),
    ),
)

const undo = Effect.fnUntraced(function* (id: string) {
  const check = Effect.gen(function* () {
    const task = yield* setStep(id, 'check')
    const { check: command } = yield* settingsFor(task)
    const result = command === undefined ? undefined : yield* runCheck(task, command)
    if (result?.exitCode) {
      return yield* new WeftError({
        message: `Without this work the check, ${command}, fails, so it stays.`,
        detail: result.output.slice(-4000),
      })
    }
  })
  const inQueue = yield* queueFor(yield* taskOf(id))
  return yield* inQueue(
    Effect.andThen(recoverLandings, setStep(id, 'move')).pipe(
      Effect.andThen(undoLanding(id, check)),
      Effect.ensuring(leaveQueue(id)),
    ),
  )
})

/** Lands run in the service's scope, so that they go on when whoever asked for them stops waiting. */
export const makeLandQueue = Effect.gen(function* () {
  const context = yield* Effect.context<Effect.Services<ReturnType<typeof landInTurn | typeof undo>>>()
  const landings = yield* FiberMap.make<string, LandResult, WeftError>()

  const land = Effect.fnUntraced(function* (ids: readonly string[], options: LandOptions = {}) {
    const tasks = yield* Effect.forEach(ids, taskOf)
    const fibers = new Map<string, Fiber.Fiber<LandResult, WeftError>>()
    for (const { id } of tasks) {
      const running = fibers.get(id) ?? Option.getOrUndefined(FiberMap.getUnsafe(landings, id))
      const earlier = Effect.forEach([...fibers.values()], Fiber.await)
      fibers.set(id, running ?? (yield* FiberMap.run(landings, id, landInTurn(id, options, earlier))))
    }
    return yield* Effect.forEach(fibers, ([id, fiber]) =>
      Effect.map(Fiber.await(fiber), (exit): LandResult => {
        if (Exit.isSuccess(exit)) return exit.value
        const { message, detail } = failureIn(exit.cause)
        return { id, landed: false, message, notes: detail ? [detail] : [] }
      }),
    )
  }, Effect.provide(context))

  return {
    land,
    undo: (id: string): Effect.Effect<readonly string[], WeftError> => Effect.provide(undo(id), context),
    stop: (id: string): Effect.Effect<void> => FiberMap.remove(landings, id),
  }
})
