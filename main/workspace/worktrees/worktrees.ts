import { existsSync } from 'node:fs'
import { Context, Effect, Exit, Fiber, FiberMap, Layer, Option } from 'effect'
import { WeftError } from '../../../common/errors.ts'
import type { SessionRecord } from '../../../common/sessions.ts'
import type { CommandRun, WorktreeState } from '../../../common/workspace.ts'
import { runUserCommand } from '../../processes/index.ts'
import { endSpan } from '../checkpoints/record.ts'
import { openSpan } from '../checkpoints/rows.ts'
import { requireIdle } from '../session-files.ts'
import { Sites } from '../sites.ts'
import { takeSnapshot } from '../snapshots/snapshot.ts'
import { close, reopen } from './closing.ts'
import { folderIn } from './create.ts'
import { leftoversOf } from './leftovers.ts'
import { getWorktree, requireWorktree, updateWorktree, type Worktree } from './rows.ts'
import { setUp } from './set-up.ts'

const prepare = Effect.fnUntraced(function* (root: string, skipCommand: boolean) {
  const sites = yield* Sites
  let worktree = yield* getWorktree(root)
  if (worktree.phase === 'closed' || !existsSync(root)) {
    const site = yield* sites.at(worktree)
    worktree = yield* sites.locked(site)(reopen(site, worktree))
  }
  if (worktree.phase !== 'open') yield* setUp(worktree, skipCommand)
})

const runCheck = Effect.fnUntraced(function* (session: SessionRecord, worktree: Worktree, command: string) {
  const sites = yield* Sites
  const site = yield* sites.at(worktree)
  const span = yield* Effect.gen(function* () {
    const before = yield* takeSnapshot(site)
    return { before, id: yield* openSpan(site, { sessionId: session.id, kind: 'check', label: '', before }) }
  }).pipe(sites.locked(site))
  const record = (check?: CommandRun): ReturnType<typeof updateWorktree> => updateWorktree(worktree.root, { check })
  return yield* runUserCommand(command, { purpose: 'check', cwd: folderIn(worktree) }, record).pipe(
    Effect.onExit((exit) =>
      Effect.andThen(sites.locked(site)(endSpan(site, span)), record(Exit.isSuccess(exit) ? exit.value : undefined)),
    ),
  )
})

/** Waits for work that others may stop, without being stopped along with it. */
const outcomeOf = <A>(fiber: Fiber.Fiber<A, WeftError>, what: string): Effect.Effect<A, WeftError> =>
  Effect.flatMap(Fiber.await(fiber), (exit) =>
    Exit.hasInterrupts(exit) ? Effect.fail(new WeftError({ message: `${what} was stopped.` })) : exit,
  )

const make = Effect.gen(function* () {
  const sites = yield* Sites
  const context =
    yield* Effect.context<Effect.Services<ReturnType<typeof prepare | typeof runCheck | typeof requireIdle>>>()
  // These run in the service's scope, so that they go on when the caller who started them stops waiting.
  const preparing = yield* FiberMap.make<string, void, WeftError>()
  const checking = yield* FiberMap.make<string, CommandRun, WeftError>()

  const start = (root: string, skipCommand = false): Effect.Effect<Fiber.Fiber<void, WeftError>> =>
    Effect.suspend(() => {
      const running = Option.getOrUndefined(FiberMap.getUnsafe(preparing, root))
      if (running && !skipCommand) return Effect.succeed(running)
      return FiberMap.run(preparing, root, Effect.provide(sites.exclusive(root)(prepare(root, skipCommand)), context))
    })

  const ready = (root: string, skipCommand?: boolean): Effect.Effect<void, WeftError> =>
    Effect.flatMap(start(root, skipCommand), (fiber) => outcomeOf(fiber, 'The set-up'))

  return Worktrees.of({
    start: (root) => Effect.asVoid(start(root)),
    ready,
    stopCheck: (root) => FiberMap.remove(checking, root),
    check: Effect.fnUntraced(function* (session, command) {
      const worktree = yield* requireWorktree(session)
      yield* requireIdle(worktree.sessions)
      yield* FiberMap.remove(checking, worktree.root)
      yield* ready(worktree.root)
      return yield* outcomeOf(
        yield* FiberMap.run(checking, worktree.root, runCheck(session, worktree, command)),
        'The check',
      )
    }, Effect.provide(context)),
    close: Effect.fnUntraced(function* (root, outcome) {
      yield* requireIdle((yield* getWorktree(root)).sessions)
      yield* FiberMap.remove(preparing, root)
      yield* FiberMap.remove(checking, root)
      return yield* Effect.gen(function* () {
        const worktree = yield* updateWorktree(root, outcome ? { outcome } : {})
        const site = yield* sites.at(worktree)
        yield* sites.locked(site)(Effect.andThen(requireIdle(worktree.sessions), close(site, worktree)))
        return []
      }).pipe(
        sites.exclusive(root),
        Effect.catch(({ message }) => Effect.succeed([`The worktree stays at ${root}: ${message}`])),
      )
    }, Effect.provide(context)),
    stateOf: ({ root, branch, phase, outcome, setup, check }) => ({
      root,
      branch,
      phase: existsSync(root) ? phase : 'closed',
      outcome,
      setup,
      // A check that a dead process left unfinished has no result to wait for.
      check: check?.exitCode !== undefined || FiberMap.hasUnsafe(checking, root) ? check : undefined,
      leftovers: phase === 'closed' && existsSync(leftoversOf(root)) ? leftoversOf(root) : undefined,
    }),
  })
})

/** The life of a worktree after it is made: set-up, checks, cleaning up and coming back. */
export class Worktrees extends Context.Service<
  Worktrees,
  {
    /** Begins what `ready` waits for. */
    start(root: string): Effect.Effect<void>
    ready(root: string, skipCommand?: boolean): Effect.Effect<void, WeftError>
    check(session: SessionRecord, command: string): Effect.Effect<CommandRun, WeftError>
    stopCheck(root: string): Effect.Effect<void>
    /** Gives a note when the folder has to stay. */
    close(root: string, outcome?: WorktreeState['outcome']): Effect.Effect<readonly string[], WeftError>
    stateOf(worktree: Worktree): WorktreeState
  }
>()('weft/Worktrees') {
  static readonly layer = Layer.effect(Worktrees, make)
}
