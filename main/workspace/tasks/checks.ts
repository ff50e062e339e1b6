import { join } from 'node:path'
import { Context, Effect, Exit, Fiber, FiberMap, Layer } from 'effect'
import { WeftError } from '../../../common/errors.ts'
import { ownIdentity } from '../../processes/index.ts'
import { projectSettings, SettingsFile } from '../../settings/index.ts'
import { endSpan, beginSpan } from '../checkpoints/record.ts'
import { onDisk } from '../disk.ts'
import { Sites } from '../sites.ts'
import { takeSnapshot } from '../snapshots/snapshot.ts'
import { listed } from '../wording.ts'
import { bringBackLeftovers, putAway } from '../worktrees/leftovers.ts'
import { folderIn } from '../worktrees/location.ts'
import { wasWrittenSinceSetUp } from '../worktrees/rows.ts'
import { runErrand, settingAside } from './errands.ts'
import { authorSession, filesInWorktree, filesOfTask, requireIdle } from './files.ts'
import { versionOf } from './measure.ts'
import { authorOf, type StoredCheck, taskOf, type TaskRecord, updateTask } from './rows.ts'
import { readWork } from './work.ts'

interface CheckRequest {
  readonly command: string
  readonly strict?: boolean
}

const runAndRecord = Effect.fnUntraced(function* (
  task: TaskRecord,
  command: string,
  cwd: string,
  subject: Pick<StoredCheck, 'version' | 'exact'>,
) {
  const { project } = yield* authorSession(task)
  const { checkOutside } = projectSettings((yield* (yield* SettingsFile).current).settings, project)
  const begun = { ...subject, at: Date.now() }
  const { run, refused } = yield* runErrand(
    task,
    { purpose: 'check', command, cwd, confined: !checkOutside },
    (soFar) => updateTask(task.id, { check: { ...begun, ...soFar, runner: ownIdentity() } }),
  )
  const check: StoredCheck = { ...begun, ...run, ...(refused && { refused }) }
  return check
})

/** With `strict`, new files that would not land, such as secret ones, are out of the way while the check runs. */
const checkWorktree = Effect.fnUntraced(function* (task: TaskRecord, { command, strict }: CheckRequest) {
  const files = yield* filesInWorktree(task)
  const { root } = files.worktree
  const work = yield* readWork(files)
  const strays = work.disk.skipped.filter(
    (path) => wasWrittenSinceSetUp(files.worktree, join(root, path)) && !files.worktree.copied.includes(path),
  )
  if (strict && strays.length > 0) {
    yield* Effect.addFinalizer(() => Effect.ignore(onDisk(() => bringBackLeftovers(root))))
    yield* onDisk(() => putAway(root, strays))
  }
  const subject = {
    version: work.files,
    exact: work.tracked === work.files && (strict === true || strays.length === 0),
  }
  const result = yield* settingAside(files, work, runAndRecord(task, command, folderIn(files.worktree), subject))
  if (!strict || strays.length === 0 || result.exitCode === 0) return result
  const hint = `Weft ran this without ${listed(strays)}, which will not land. A new secret or very large file lands once it is added to git, and the files of a nested repository once its .git folder is removed.`
  return { ...result, output: `${result.output}\n${hint}\n` }
}, Effect.scoped)

/** In the user's folder a checkpoint tells the check's writes from the agent's, and the result is for the files after it. */
const checkFolder = Effect.fnUntraced(function* (task: TaskRecord, command: string) {
  const { site } = yield* filesOfTask(task)
  const reading = (yield* Sites).reading(site)
  const span = yield* reading(
    Effect.gen(function* () {
      const before = yield* takeSnapshot(site)
      return { before, id: yield* beginSpan(site, { sessionId: authorOf(task), kind: 'check', label: '', before }) }
    }),
  )
  const { cwd } = yield* authorSession(task)
  const exit = yield* Effect.exit(Effect.interruptible(runAndRecord(task, command, cwd, { version: '', exact: true })))
  const { after } = yield* reading(endSpan(site, span))
  return { ...(yield* exit), version: yield* versionOf(site, after) }
}, Effect.uninterruptible)

const check = Effect.fnUntraced(
  function* (id: string, request: CheckRequest) {
    const task = yield* taskOf(id)
    yield* requireIdle(task)
    const result: StoredCheck = yield* task.worktree ? checkWorktree(task, request) : checkFolder(task, request.command)
    yield* updateTask(id, { check: result })
    return result
  },
  (effect, id) =>
    Effect.onError(effect, () =>
      Effect.ignore(updateTask(id, ({ check: last }) => (last?.runner ? { check: undefined } : {}))),
    ),
)

/** Waits for work that others may stop, without being stopped along with it. */
export const outcomeOf = <A>(fiber: Fiber.Fiber<A, WeftError>, what: string): Effect.Effect<A, WeftError> =>
  Effect.flatMap(Fiber.await(fiber), (exit) =>
    Exit.hasInterrupts(exit) ? Effect.fail(new WeftError({ message: `${what} was stopped.` })) : exit,
  )

const make = Effect.gen(function* () {
  const sites = yield* Sites
  const context = yield* Effect.context<Effect.Services<ReturnType<typeof check>>>()
  // They run in the service's scope, so that they go on when the caller stops waiting.
  const running = yield* FiberMap.make<string, StoredCheck, WeftError>()

  return Checks.of({
    stop: (id) => FiberMap.remove(running, id),
    run: Effect.fnUntraced(function* (id, request) {
      yield* FiberMap.remove(running, id)
      const alone = sites.exclusive(`check ${id}`)(check(id, request))
      return yield* outcomeOf(yield* FiberMap.run(running, id, Effect.provide(alone, context)), 'The check')
    }),
  })
})

/** Runs checks, one at a time for each task, and stores each result with the files that it is about. */
export class Checks extends Context.Service<
  Checks,
  {
    /** The task's worktree must be on disk. */
    run(taskId: string, request: CheckRequest): Effect.Effect<StoredCheck, WeftError>
    stop(taskId: string): Effect.Effect<void>
  }
>()('weft/Checks') {
  static readonly layer = Layer.effect(Checks, make)
}
