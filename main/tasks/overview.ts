import { Effect, PubSub, RcRef, Semaphore, Stream } from 'effect'
import { WeftError } from '../../common/errors.ts'
import type { Task } from '../../common/tasks.ts'
import { isAlive } from '../processes/index.ts'
import { PARKING_TOPIC, Sessions } from '../sessions/index.ts'
import { Database } from '../storage/database.ts'
import {
  branchesIn,
  childrenOf,
  currentTasks,
  measureTask,
  taskOf,
  type TaskRecord,
  WORKSPACE_TOPIC,
} from '../workspace/index.ts'
import { describeTasks } from './describe.ts'
import { makeForesight } from './foresight.ts'
import { recoverLandings } from './land.ts'

const LISTED_SESSIONS = 200
const POLL = '2 seconds'
/** The lines of a task whose agent is at work are counted again after this many polls. */
const POLLS_WHILE_WORKING = 5
const PAUSE = '80 millis'
/** After this long, git is no longer asked about a finished task or one in the user's own folder. */
const FOLLOWED_MS = 7 * 24 * 60 * 60 * 1000

/** While a check or a Land runs, the files say nothing about the task. */
const isInFlux = ({ check, landing }: TaskRecord): boolean =>
  [check?.runner, landing?.runner].some((runner) => runner && isAlive(runner))

function isFollowed({ worktree, measure }: TaskRecord, { state, updatedAt, files }: Task): boolean {
  const isRecent = Date.now() - updatedAt < FOLLOWED_MS
  if (!measure) return true
  if (worktree) return worktree.phase !== 'closed' || state === 'ready' || isRecent
  return isRecent && state !== 'landed' && (files > 0 || state === 'working')
}

const distinct = <A, E>(stream: Stream.Stream<A, E>): Stream.Stream<A, E> =>
  Stream.changesWith(stream, (a, b) => JSON.stringify(a) === JSON.stringify(b))

/** The tasks as users see them, and the work of keeping that in step with git. */
export const makeOverview = Effect.gen(function* () {
  const database = yield* Database
  const sessions = yield* Sessions
  const context =
    yield* Effect.context<
      Effect.Services<ReturnType<typeof measureTask | typeof describeTasks> | typeof recoverLandings>
    >()
  const foresight = yield* makeForesight
  const foreseen = yield* PubSub.sliding<void>(1)
  const oneAtATime = (yield* Semaphore.make(1)).withPermits(1)

  const list = currentTasks(LISTED_SESSIONS).pipe(
    Effect.flatMap((records) => describeTasks(records, foresight.conflictsOf)),
    Effect.map((tasks) => tasks.sort((a, b) => b.createdAt - a.createdAt)),
    Effect.provide(context),
  )

  /** The tasks of which git may have something new to say. */
  const followed = Effect.gen(function* () {
    const records = new Map((yield* currentTasks(LISTED_SESSIONS)).map((record) => [record.id, record]))
    const tasks = yield* describeTasks([...records.values()], foresight.conflictsOf)
    return tasks.filter((task) => isFollowed(records.get(task.id) as TaskRecord, task))
  })

  const get = Effect.fnUntraced(function* (id: string) {
    const record = yield* taskOf(id)
    const [task] = yield* describeTasks([record, ...(yield* childrenOf(record.id))], foresight.conflictsOf)
    return task?.id === record.id
      ? task
      : yield* new WeftError({ message: `The sessions of task ${id} have been deleted.` })
  }, Effect.provide(context))

  const measure = Effect.fnUntraced(
    function* (id: string) {
      const task = yield* taskOf(id)
      if (!isInFlux(task)) yield* measureTask(task)
    },
    (effect, id) => Effect.catch(effect, ({ message }) => Effect.logDebug(`Task ${id} was not measured: ${message}`)),
  )

  const refresh = Effect.fnUntraced(function* (ids: readonly string[] | undefined) {
    yield* Effect.forEach(ids ?? (yield* followed).map(({ id }) => id), measure, { concurrency: 2 })
    yield* oneAtATime(Effect.flatMap(currentTasks(LISTED_SESSIONS), (records) => foresight.update(records)))
    yield* PubSub.publish(foreseen, undefined)
  }, Effect.provide(context))

  /** Commits made in a terminal show within moments. One git call for each project finds them. */
  const followGit = Effect.gen(function* () {
    let seen = new Map<string, ReadonlyMap<string, string>>()
    for (let polls = 0; ; polls++) {
      yield* recoverLandings
      const tasks = yield* followed
      const now = new Map<string, ReadonlyMap<string, string>>()
      for (const project of new Set(tasks.map((task) => task.project))) {
        now.set(project, yield* Effect.orElseSucceed(branchesIn(project), () => new Map()))
      }
      const isStale = ({ project, branch, target, state }: Task): boolean => {
        const [before, after] = [seen.get(project), now.get(project)]
        const names = branch === null ? [...(after?.keys() ?? [])] : [branch, target ?? '']
        return (
          !before ||
          names.some((name) => before.get(name) !== after?.get(name)) ||
          (state === 'working' && polls % POLLS_WHILE_WORKING === 0)
        )
      }
      yield* refresh(tasks.filter(isStale).map(({ id }) => id))
      seen = now
      yield* Effect.sleep(POLL)
    }
  }).pipe(
    Effect.catch(({ message }) => Effect.andThen(Effect.logWarning(message), Effect.sleep(POLL))),
    Effect.forever,
    Effect.provide(context),
  )
  const following = yield* RcRef.make({ acquire: Effect.forkScoped(followGit), idleTimeToLive: POLL })

  const watch = <A>(read: Effect.Effect<A, WeftError>): Stream.Stream<A, WeftError> =>
    Stream.mergeAll<unknown, WeftError, never>(
      [database.commits(WORKSPACE_TOPIC), database.commits(PARKING_TOPIC), sessions.list, Stream.fromPubSub(foreseen)],
      { concurrency: 'unbounded' },
    ).pipe(
      Stream.buffer({ capacity: 1, strategy: 'sliding' }),
      Stream.flatMap(() =>
        Stream.concat(Stream.fromEffect(read), Stream.drain(Stream.fromEffect(Effect.sleep(PAUSE)))),
      ),
      distinct,
    )

  return {
    list,
    get,
    refresh: (ids?: readonly string[]): Effect.Effect<void, WeftError> => refresh(ids),
    watch: watch(list),
    watchOne: (id: string): Stream.Stream<Task, WeftError> => watch(get(id)),
    followGit: Effect.asVoid(RcRef.get(following)),
  }
})
