import { existsSync } from 'node:fs'
import { Context, Effect, type Fiber, FiberMap, FiberSet, Layer, Option, type Semaphore } from 'effect'
import type { WeftError } from '../../../common/errors.ts'
import type { WorktreeState } from '../../../common/workspace.ts'
import { isAlive } from '../../processes/index.ts'
import { onDisk } from '../disk.ts'
import { finishSwitch } from '../landing/switch.ts'
import { Sites } from '../sites.ts'
import { afterKilledErrand } from '../tasks/aside.ts'
import { Checks, outcomeOf } from '../tasks/checks.ts'
import { isOnDisk, requireIdle, worktreeFilesOf } from '../tasks/files.ts'
import { taskOf } from '../tasks/rows.ts'
import { close, finishClosing, removeFolder } from './closing.ts'
import { bringBackLeftovers, leftoversOf } from './leftovers.ts'
import { open } from './opening.ts'
import { unfinishedWorktrees, updateWorktree, type Worktree } from './rows.ts'
import { setUp } from './set-up.ts'

interface Preparation {
  readonly skipCommand?: boolean
  /** Worktrees that share it are checked out one after another, so that the first is ready as soon as can be. */
  readonly queue?: Semaphore.Semaphore
}

const prepare = Effect.fnUntraced(function* (taskId: string, { skipCommand = false, queue }: Preparation) {
  let files = yield* afterKilledErrand(yield* worktreeFilesOf(taskId))
  if (!isOnDisk(files.worktree)) {
    const opening = Effect.onError(open(files), () => Effect.ignore(repair(taskId)))
    yield* queue ? queue.withPermits(1)(opening) : opening
    files = yield* worktreeFilesOf(taskId)
  }
  if (files.worktree.switching) yield* finishSwitch(files, files.worktree.switching)
  if (files.worktree.phase !== 'open') return yield* setUp(files, skipCommand)
  // A check that Weft was killed in may have had files put away.
  const { runner } = files.task.check ?? {}
  if (runner && !isAlive(runner)) yield* onDisk(() => bringBackLeftovers(files.site.root))
})

/** Removes a folder whose checkout was cut short, or finishes a change or removal of its files. Hold the worktree's lock. */
const repair = Effect.fnUntraced(function* (taskId: string) {
  const files = yield* worktreeFilesOf(taskId)
  const { site, worktree } = files
  if (worktree.switching && isOnDisk(worktree)) yield* finishSwitch(files, worktree.switching)
  if (worktree.building || worktree.removing) yield* finishClosing(site, worktree)
  if (worktree.building) yield* updateWorktree(site.root, { building: undefined, phase: 'closed' })
})

export const stateOf = (worktree: Worktree): WorktreeState => {
  const { root, branch, phase, outcome, setup } = worktree
  return {
    root,
    branch,
    phase: phase === 'preparing' || existsSync(root) ? phase : 'closed',
    outcome,
    setup,
    leftovers: phase === 'closed' && existsSync(leftoversOf(root)) ? leftoversOf(root) : undefined,
  }
}

const make = Effect.gen(function* () {
  const sites = yield* Sites
  const checks = yield* Checks
  const context = yield* Effect.context<Effect.Services<ReturnType<typeof prepare | typeof close>>>()
  // These run in the service's scope, so that they go on when the caller who started them stops waiting.
  const preparing = yield* FiberMap.make<string, void, WeftError>()

  const removals = yield* FiberSet.make()

  /** Weft waits for it before it exits. Whoever needs the worktree meanwhile waits for the lock. */
  const removeLater = ({ root, task }: Pick<Worktree, 'root' | 'task'>): Effect.Effect<unknown> =>
    Effect.flatMap(worktreeFilesOf(task), ({ site, worktree }) => removeFolder(site, worktree)).pipe(
      sites.exclusive(root),
      Effect.ignore({ log: 'Warn' }),
      Effect.provide(context),
      Effect.uninterruptible,
      FiberSet.run(removals),
    )

  // A lock that is held means that another process is at that work right now.
  for (const { root, task } of yield* unfinishedWorktrees) {
    yield* sites
      .ifFree(root)(repair(task))
      .pipe(Effect.catch(({ message }) => Effect.logWarning(`The worktree ${root} is not yet repaired: ${message}`)))
  }

  const start = ({ root, task }: Worktree, options: Preparation = {}): Effect.Effect<Fiber.Fiber<void, WeftError>> =>
    Effect.suspend(() => {
      const running = Option.getOrUndefined(FiberMap.getUnsafe(preparing, root))
      if (running && !options.skipCommand) return Effect.succeed(running)
      return FiberMap.run(preparing, root, Effect.provide(sites.exclusive(root)(prepare(task, options)), context))
    })

  return Worktrees.of({
    start: (worktree, options) => Effect.asVoid(start(worktree, options)),
    ready: (worktree, options) => Effect.flatMap(start(worktree, options), (fiber) => outcomeOf(fiber, 'The set-up')),
    close: Effect.fnUntraced(function* ({ root, task: id }, outcome, later = false) {
      yield* requireIdle(yield* taskOf(id))
      yield* FiberMap.remove(preparing, root)
      yield* checks.stop(id)
      return yield* Effect.gen(function* () {
        if (outcome) yield* updateWorktree(root, { outcome })
        const files = yield* worktreeFilesOf(id)
        yield* requireIdle(files.task)
        yield* close(files, later)
        if (later) yield* removeLater({ root, task: id })
        return []
      }).pipe(
        sites.exclusive(root),
        Effect.catch(({ message }) => Effect.succeed([`The worktree stays at ${root}: ${message}`])),
      )
    }, Effect.provide(context)),
  })
})

/** The life of a task's worktree: checking out, set-up, cleaning up and coming back. */
export class Worktrees extends Context.Service<
  Worktrees,
  {
    /** Begins what `ready` waits for. */
    start(worktree: Worktree, options?: Preparation): Effect.Effect<void>
    ready(worktree: Worktree, options?: Preparation): Effect.Effect<void, WeftError>
    /** Gives a note when the folder has to stay. With `later` it does not wait until the files are deleted. */
    close(
      worktree: Worktree,
      outcome?: WorktreeState['outcome'],
      later?: boolean,
    ): Effect.Effect<readonly string[], WeftError>
  }
>()('weft/Worktrees') {
  static readonly layer = Layer.effect(Worktrees, make)
}
