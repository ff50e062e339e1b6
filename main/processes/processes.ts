import { type ChildProcessWithoutNullStreams, spawn as spawnDirectly } from 'node:child_process'
import { randomUUID } from 'node:crypto'
import { existsSync } from 'node:fs'
import spawn from 'cross-spawn'
import { Context, Effect, Fiber, Layer, type Scope } from 'effect'
import type { WeftError } from '../../common/errors.ts'
import { onWindowsPath } from '../../common/windows-path.ts'
import { isWithin } from '../paths.ts'
import { ownerVariables, type ProcessPlan } from './plan.ts'
import { MARK, openRegistry, type Registry } from './registry.ts'
import { confine } from './sandbox/confine.ts'
import { stopLeftovers } from './system/leftovers.ts'
import { isRunning } from './system/process-table.ts'

/** Most git calls take milliseconds. One is recorded only if it runs for this long, as it may with a slow hook. */
const BRIEF_MS = 1000
const isWindows = process.platform === 'win32'

/** What `Processes` needs to know of a child, be it on pipes or on a terminal. */
export interface Child {
  readonly pid?: number
  readonly exitCode: number | null
  readonly signalCode: string | null
  /** An interactive shell ignores SIGTERM, but leaves when its terminal does. */
  readonly hangUp?: () => void
}

export interface RunningProcess {
  readonly plan: ProcessPlan
  readonly pid: number
  readonly stop: Effect.Effect<void>
}

interface Service {
  /**
   * Confines a plan, and gives the function that starts it. That is synchronous, so that the caller can listen before
   * the child's first event. Closing the scope ends the child and all that it started.
   */
  prepare<C extends Child>(
    plan: ProcessPlan,
    start: (plan: ProcessPlan) => C,
  ): Effect.Effect<() => C, WeftError, Scope.Scope>
  /** This Weft's children whose scopes are open. */
  readonly running: ReadonlySet<RunningProcess>
  /** Ends the agents, terminals and commands that were started in a folder which is about to be removed. */
  stopIn(folder: string): Effect.Effect<void>
}

/** Starts a prepared plan with pipes for its input and output. */
export function onPipes({ purpose, command, args, cwd, env, shell }: ProcessPlan): ChildProcessWithoutNullStreams {
  const options = { cwd, env, shell, windowsHide: true }
  // Git may ask for a passphrase on Weft's terminal. It also needs none of cross-spawn's slow search for a `.cmd`.
  if (purpose === 'tool') {
    const file = isWindows && !shell ? onWindowsPath(command, env, existsSync, ['.exe']) : command
    return spawnDirectly(file, args, options)
  }
  // A session of its own keeps the terminal's Ctrl+C from the child, and tells which processes are its.
  return spawn(command, args, { ...options, detached: !isWindows }) as ChildProcessWithoutNullStreams
}

/** Is told of every plan just before it starts. */
export const OnStart = Context.Reference<(plan: ProcessPlan) => void>('weft/OnStart', { defaultValue: () => () => {} })

function make(registry?: Registry, onStart?: (plan: ProcessPlan) => void): Service {
  const running = new Set<RunningProcess>()

  const prepare: Service['prepare'] = Effect.fnUntraced(function* (plan, start) {
    const { purpose, owner, boundary, name = purpose } = plan
    const brief = purpose === 'tool'
    const id = randomUUID()
    const mark = `${MARK}=${id}`
    const prefix = boundary ? yield* confine(boundary, plan.cwd ?? process.cwd()) : []
    const [command = plan.command, ...args] = [...prefix, plan.command, ...plan.args]
    const confined = {
      ...plan,
      command,
      args,
      env: { ...plan.env, ...(purpose === 'agent' && ownerVariables(owner)), [MARK]: id },
    }
    const runFork = Effect.runForkWith(yield* Effect.context<never>())
    const log = (event: string, facts: object): Effect.Effect<void> =>
      registry ? Effect.annotateLogs(Effect.logInfo(`${name} ${event}`), { ...owner, ...facts }) : Effect.void

    const add = registry?.add(id) ?? Effect.void
    const remove = registry?.remove(id) ?? Effect.void
    let end = brief ? Effect.void : remove
    yield* Effect.addFinalizer(() => end)
    if (!brief) yield* add

    return () => {
      onStart?.(plan)
      const child = start(confined)
      const { pid } = child
      if (pid === undefined) return child
      const startedAt = Date.now()
      const stop = Effect.promise(async () => {
        const exited = child.exitCode !== null || child.signalCode !== null
        // What a tool leaves behind when it exits by itself, such as gpg-agent, is meant to stay.
        if (brief && exited) return
        if (!exited) child.hangUp?.()
        // Once the child has exited, a running process with its pid is some other program.
        await stopLeftovers({ pid: exited && isRunning(pid) ? undefined : pid, mark, isOwnChild: true })
      })
      const entry = { plan, pid, stop }
      running.add(entry)

      let recording: Fiber.Fiber<unknown> | undefined
      const record = (): void => {
        const started = log('started', { pid, confined: boundary !== undefined })
        recording = runFork(Effect.all([started, brief ? add : Effect.void, registry?.setPid(id, pid) ?? Effect.void]))
      }
      const timer = brief ? setTimeout(record, BRIEF_MS) : undefined
      if (!brief) record()

      end = Effect.gen(function* () {
        clearTimeout(timer)
        yield* stop
        running.delete(entry)
        if (recording) yield* Effect.andThen(Fiber.interrupt(recording), remove)
        yield* log('ended', {
          pid,
          status: child.exitCode ?? child.signalCode ?? 'stopped',
          ms: Date.now() - startedAt,
        })
      })
      return child
    }
  })

  const stopIn = (folder: string): Effect.Effect<void> =>
    Effect.suspend(() => {
      const inside = [...running].filter(({ plan }) => plan.purpose !== 'tool' && isWithin(folder, plan.cwd ?? ''))
      return Effect.forEach(inside, ({ stop }) => stop, { concurrency: 'unbounded', discard: true })
    })

  return { prepare, running, stopIn }
}

/**
 * Starts, confines, records and ends every child of Weft's. It is a reference, so that the many functions that call git
 * need not name it in their types. Without its layer, children are neither recorded nor logged.
 */
export const Processes = Context.Reference<Service>('weft/Processes', { defaultValue: () => make() })

export const ProcessesLayer = Layer.effect(Processes, Effect.zipWith(openRegistry, OnStart, make))
