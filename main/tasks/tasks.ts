import { Context, Effect, FiberMap, Layer, type Scope, Stream } from 'effect'
import { WeftError } from '../../common/errors.ts'
import type { LandResult, Task, TaskCheck } from '../../common/tasks.ts'
import type { KeepResult } from '../../common/workspace.ts'
import { isAlive, ownIdentity } from '../processes/index.ts'
import { Sessions } from '../sessions/index.ts'
import * as workspace from '../workspace/index.ts'
import { authorOf, Checks, outcomeOf, taskOf, type TaskRecord, updateTask } from '../workspace/index.ts'
import { askAgent } from './agent-help.ts'
import { checkAndMend, MOST_MENDS, runCheck, sendFailure, settingsFor } from './checking.ts'
import { checkOf } from './describe.ts'
import { discard, keep, resolvePrompt, undoKeep, update } from './finishing.ts'
import { type LandOptions, recoverLandings } from './land.ts'
import { makeLandQueue } from './land-queue.ts'
import { makeOverview } from './overview.ts'

type Result<A> = Effect.Effect<A, WeftError>

/** What follows a turn: the check, if the project wants it, the task was given one, or it is a run of a fan-out. */
const checkAfterTurn = Effect.fnUntraced(function* (id: string) {
  const task = yield* taskOf(id)
  const { check, checkAfterTurn: wanted } = yield* settingsFor(task)
  const [{ group } = { group: undefined }] = yield* (yield* Sessions).summaries(task.sessions)
  const mode = task.checkCommand ? 'mend' : (wanted ?? (group && task.worktree ? 'run' : 'off'))
  if (!check || mode === 'off') return
  if (task.checkCommand === undefined) {
    // A folder outside git cannot be measured, and has no checks.
    const { outcome, measure } = yield* Effect.orElseSucceed(workspace.measureTask(task), () => task)
    if (outcome || !measure?.files) return
  }
  yield* checkAndMend(task.id, check, mode === 'mend' ? MOST_MENDS : 0)
})

const mend = Effect.fnUntraced(function* (task: TaskRecord, check: workspace.StoredCheck) {
  yield* sendFailure(task, check)
  const { checkAfterTurn: mode } = yield* settingsFor(task)
  yield* runCheck(task, check.command)
  yield* checkAndMend(task.id, check.command, mode === 'mend' ? MOST_MENDS - 1 : 0)
})

/** The saved check, or else the one that Weft proposes, which is then saved. */
const chooseCheck = Effect.fnUntraced(function* (task: TaskRecord, given: string | undefined) {
  const { project, check: saved } = yield* settingsFor(task)
  const info = (given ?? saved) ? undefined : yield* workspace.inspectFolder(project)
  const command = given ?? saved ?? (info?.off === undefined ? info?.preparation.check : undefined)
  if (!command)
    return yield* new WeftError({ message: 'This project has no check yet. Name the command that tests it.' })
  if (command === saved) return command
  yield* workspace.rememberPreparation(project, { check: command })
  yield* updateTask(task.id, { checkCommand: undefined })
  return command
})

const isLanding = ({ landing }: TaskRecord): boolean => landing !== undefined && isAlive(landing.runner)

const make = Effect.gen(function* () {
  const checks = yield* Checks
  const overview = yield* makeOverview
  const queue = yield* makeLandQueue
  type Needs = Effect.Services<
    ReturnType<
      typeof checkAfterTurn | typeof chooseCheck | typeof keep | typeof update | typeof discard | typeof undoKeep
    >
  >
  type Errand = Effect.Effect<unknown, WeftError, Needs>
  const context = yield* Effect.context<Needs>()
  // At most one of these goes on for a task. Those that prompt the agent see to the end of that turn themselves.
  const errands = yield* FiberMap.make<string, unknown, WeftError>()
  const settling = yield* FiberMap.make<string>()
  // A turn that resolves a conflict for Keep is followed by that Keep, and not by the check.
  const beingKept = new Set<string>()
  // What follows a turn that ended during an errand waits here for that to end. A task has an entry while one runs.
  const nextErrands = new Map<string, Errand | undefined>()
  const followedTurns = new Set<string>()
  yield* Effect.catch(recoverLandings, ({ message }) => Effect.logWarning(message))

  const refreshed = <A, R>(id: string, effect: Effect.Effect<A, WeftError, R>): Effect.Effect<A, WeftError, R> =>
    Effect.ensuring(effect, Effect.ignore(overview.refresh([id])))

  const runErrands = Effect.fnUntraced(function* (id: string, first: Errand) {
    for (let errand: Errand | undefined = first; errand; errand = nextErrands.get(id)) {
      nextErrands.set(id, undefined)
      const report = ({ message, detail }: WeftError): Errand =>
        message.endsWith(' was stopped.') ? Effect.void : updateTask(id, { problem: { message, detail } })
      yield* refreshed(id, Effect.ignore(Effect.catch(errand, report)))
    }
    nextErrands.delete(id)
  }, Effect.provide(context))

  /** Runs an errand once the task's present one, if any, has ended. Stopping that drops both. */
  const inBackground = (id: string, errand: Errand): Effect.Effect<unknown> =>
    Effect.suspend(() => {
      const isRunning = FiberMap.hasUnsafe(errands, id) && nextErrands.has(id)
      nextErrands.set(id, errand)
      return isRunning ? Effect.void : FiberMap.run(errands, id, runErrands(id, errand))
    })

  const dropParkedLand = Effect.fnUntraced(
    function* (id: string) {
      if ((yield* taskOf(id)).parkedLand) yield* updateTask(id, { parkedLand: undefined })
    },
    (effect) => Effect.ignore(effect),
    Effect.provide(context),
  )
  yield* (yield* Sessions).onStop(dropParkedLand)

  /** Gives what an action on a task needs: its record, the services, and a fresh measure afterwards. */
  const act = <A>(id: string, action: (task: TaskRecord) => Effect.Effect<A, WeftError, Needs>): Result<A> =>
    Effect.gen(function* () {
      const task = yield* taskOf(id)
      if (isLanding(task))
        return yield* new WeftError({ message: 'This task is being landed. Wait for that, or stop it first.' })
      yield* dropParkedLand(id)
      return yield* refreshed(task.id, action(task))
    }).pipe(Effect.provide(context))

  const afterWork = Effect.fnUntraced(function* (sessionId: string, turnId: string) {
    yield* (yield* Sessions).idle(sessionId)
    const { id, asked, parkedLand, turn } = yield* taskOf(sessionId)
    if (parkedLand && turn?.id === turnId) yield* queue.land([id], { keepCommits: parkedLand.keepCommits })
    else if (asked !== turnId) yield* checkAfterTurn(id)
  })

  const followTurn = Effect.fnUntraced(function* (sessionId: string, turnId: string, answered: boolean) {
    const task = yield* taskOf(sessionId)
    if (followedTurns.has(turnId)) return
    followedTurns.add(turnId)
    if (isLanding(task) || beingKept.has(task.id)) return
    const isWork = answered && authorOf(task) === sessionId
    yield* inBackground(task.id, isWork ? afterWork(sessionId, turnId) : Effect.void)
  }, Effect.provide(context))

  const settle = Effect.fnUntraced(
    function* (sessionId: string, turnId: string) {
      const sessions = yield* Sessions
      yield* Effect.andThen(sessions.awaitTurn(sessionId, turnId), sessions.idle(sessionId))
      const { turn } = yield* taskOf(sessionId)
      const latest = (followedTurns.has(turnId) && turn?.runner.pid === process.pid && turn.id) || turnId
      const { outcome } = yield* sessions.awaitTurn(sessionId, latest)
      yield* followTurn(sessionId, latest, outcome === 'answered')
      const errand = FiberMap.getUnsafe(errands, (yield* taskOf(sessionId)).id)
      if (errand._tag === 'Some')
        yield* Effect.catch(outcomeOf(errand.value, 'The check'), ({ message }) => Effect.logInfo(message))
    },
    (effect, sessionId, turnId) =>
      Effect.ensuring(
        effect,
        Effect.ignore(updateTask(sessionId, ({ turn }) => (turn?.id === turnId ? { turn: undefined } : {}))),
      ),
    Effect.provide(context),
  )

  /** Until a turn's work is measured and checked, the task must not read as ready with the figures from before it. */
  const markUntilSettled = Effect.fnUntraced(function* (sessionId: string, turnId: string, automatic: boolean) {
    const task = yield* taskOf(sessionId)
    if (authorOf(task) !== sessionId) return
    // What follows this turn covers the one before it too.
    if (task.turn) followedTurns.add(task.turn.id)
    const turn = { id: turnId, runner: ownIdentity() }
    // What the user asks for while a Land is parked must not land unseen.
    yield* updateTask(task.id, automatic ? { turn } : { turn, parkedLand: undefined })
    yield* FiberMap.run(settling, task.id, Effect.ignore(settle(sessionId, turnId)))
  }, Effect.provide(context))

  yield* Stream.runForEach(yield* (yield* Sessions).turnEvents, ({ sessionId, turnId, ...event }) => {
    if (event.type === 'started') return Effect.ignore(markUntilSettled(sessionId, turnId, event.automatic))
    return event.last ? Effect.ignore(followTurn(sessionId, turnId, event.result.outcome === 'answered')) : Effect.void
  }).pipe(Effect.forkScoped)

  const stop = Effect.fnUntraced(function* (id: string) {
    const task = yield* taskOf(id)
    yield* Effect.all([queue.stop(task.id), FiberMap.remove(errands, task.id), checks.stop(task.id)], {
      concurrency: 3,
    })
    yield* dropParkedLand(task.id)
  }, Effect.provide(context))

  return Tasks.of({
    ...overview,
    stop,
    land: Effect.fnUntraced(function* (ids, options) {
      for (const task of yield* Effect.forEach(ids, taskOf)) {
        // Land takes a check's place, but must not cut short an agent that is mending one.
        if (yield* Effect.isSuccess(workspace.requireIdle(task))) yield* FiberMap.remove(errands, task.id)
      }
      const results = yield* queue.land(ids, options)
      yield* overview.refresh([])
      return results
    }, Effect.provide(context)),
    settle: (sessionId, turnId) => Effect.andThen(settle(sessionId, turnId), overview.get(sessionId)),
    check: (id, command) =>
      act(id, (task) =>
        Effect.flatMap(chooseCheck(task, command), (chosen) =>
          Effect.map(runCheck(task, chosen), (check) => checkOf(check) as TaskCheck),
        ),
      ),
    mend: (id) =>
      act(
        id,
        Effect.fnUntraced(function* (task) {
          const { check } = task
          if (!check?.exitCode) return yield* new WeftError({ message: 'The task has no failed check to send.' })
          if (check.refused) return yield* sendFailure(task, check)
          if (!FiberMap.hasUnsafe(errands, task.id)) yield* inBackground(task.id, mend(task, check))
        }),
      ),
    resolve: (id) =>
      act(
        id,
        Effect.fnUntraced(function* (task) {
          yield* workspace.requireIdle(task)
          const text = yield* resolvePrompt(task.id)
          yield* inBackground(task.id, Effect.andThen(askAgent(task, text), checkAfterTurn(task.id)))
        }),
      ),
    update: (id) => act(id, update),
    keep: (id, resolve) =>
      act(id, (task) =>
        Effect.acquireUseRelease(
          Effect.sync(() => beingKept.add(task.id)),
          () => keep(task, resolve),
          () => Effect.sync(() => beingKept.delete(task.id)),
        ),
      ),
    discard: (id) => Effect.andThen(stop(id), act(id, discard)),
    undo: (id) =>
      act(id, (stored) =>
        Effect.flatMap(workspace.upToDate(stored), (task) =>
          task.outcome?.kind === 'kept' ? undoKeep(task, task.outcome.checkpoint) : queue.undo(task.id),
        ),
      ),
  })
})

/** Pieces of work, from their first turn until they land. Wherever an id is taken, it may be that of one of a task's sessions. */
export class Tasks extends Context.Service<
  Tasks,
  {
    /** As last measured, newest first: every task with a worktree on disk, and those of the latest sessions. */
    readonly list: Result<readonly Task[]>
    get(id: string): Result<Task>
    readonly watch: Stream.Stream<readonly Task[], WeftError>
    watchOne(id: string): Stream.Stream<Task, WeftError>
    /** Asks git about these tasks, or about all that can still change. */
    refresh(ids?: readonly string[]): Result<void>
    /** Does that by itself whenever a branch moves, until the scope closes. */
    readonly followGit: Effect.Effect<void, never, Scope.Scope>
    /** Waits for a turn of this process and for what follows it, such as the check, and gives the task as it is then. */
    settle(sessionId: string, turnId: string): Result<Task>
    check(id: string, command?: string): Result<TaskCheck>
    /** These two return once the agent has been set to work. */
    mend(id: string): Result<void>
    resolve(id: string): Result<void>
    land(ids: readonly string[], options?: LandOptions): Result<readonly LandResult[]>
    /** Ends the task's check or Land. */
    stop(id: string): Result<void>
    undo(id: string): Result<readonly string[]>
    update(id: string): Result<readonly string[]>
    keep(id: string, resolve?: 'agent' | 'user'): Result<KeepResult>
    discard(id: string): Result<readonly string[]>
  }
>()('weft/Tasks') {
  static readonly layer = Layer.effect(Tasks, make)
}
