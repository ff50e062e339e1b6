import { Deferred, Effect, Exit, Fiber, Scope } from 'effect'
import { WeftError } from '../../common/errors.ts'
import type { AcpConnection } from '../kit/index.ts'
import type { KitError } from './failures.ts'
import type { Launch } from './launcher.ts'

export interface IdleLimits {
  /** How long a process with open sessions may have nothing to do. */
  readonly idleMs: number
  /** How long one that served only a request, such as a page of its sessions, waits for the next. */
  readonly lingerMs: number
}

type Connecting = Effect.Effect<AcpConnection, KitError | WeftError, Scope.Scope>

/** One process of an agent, the users that share it, and the decision of when it stops. */
export class PooledProcess {
  readonly launch: Launch
  readonly #limits: IdleLimits
  readonly #scope = Scope.makeUnsafe()
  readonly #connection = Deferred.makeUnsafe<AcpConnection, KitError | WeftError>()
  #users = 0
  #working = 0
  #state: 'current' | 'retired' | 'unsettled' = 'current'
  #idleTimer?: Fiber.Fiber<unknown, unknown>
  #stopping?: Fiber.Fiber<void>

  constructor(launch: Launch, limits: IdleLimits) {
    this.launch = launch
    this.#limits = limits
  }

  /** Starts the process in a fiber of its own, so that one user who gives up does not fail the others. */
  start(connecting: Connecting, onGone: () => void): Effect.Effect<void> {
    const life = Deferred.into(Scope.provide(connecting, this.#scope), this.#connection).pipe(
      Effect.andThen(this.connection),
      Effect.flatMap(({ ended }) => ended),
      Effect.ensuring(Effect.sync(() => this.#beginStop())),
      Effect.ignore,
    )
    return Effect.andThen(Scope.addFinalizer(this.#scope, Effect.sync(onGone)), Effect.forkIn(life, this.#scope))
  }

  get connection(): Effect.Effect<AcpConnection, KitError | WeftError> {
    return Deferred.await(this.#connection)
  }

  /** Whether it may take more work. */
  get usable(): Effect.Effect<boolean> {
    return Effect.map(this.#connectionState, (state) => state === 'open' && this.#state === 'current')
  }

  /** Whether stopping it would lose nothing: no command that still runs, and no session that cannot be loaded again. */
  get dispensable(): Effect.Effect<boolean, KitError | WeftError> {
    return Effect.flatMap(this.connection, ({ features, commandsRunning }) =>
      this.#users > 0 && !features.loadSession && !features.resumeSession
        ? Effect.succeed(false)
        : Effect.map(commandsRunning, (running) => !running),
    )
  }

  /** Keeps the process until the scope closes. Without `linger`, the last user to leave waits until it has gone. */
  hold(linger: boolean): Effect.Effect<void, never, Scope.Scope> {
    const leave = Effect.suspend(() => {
      const last = --this.#users === 0
      if (last && !(linger && this.#state === 'current')) return this.stop
      return Effect.sync(() => this.postponeIdle())
    })
    return Effect.asVoid(
      Effect.acquireRelease(
        Effect.sync(() => this.#users++),
        () => leave,
      ),
    )
  }

  /** The process is not idle until the scope closes. */
  get working(): Effect.Effect<void, never, Scope.Scope> {
    return Effect.acquireRelease(this.#countWork(1), () => this.#countWork(-1))
  }

  /** The process is not idle while `effect` runs. */
  work<A, E, R>(effect: Effect.Effect<A, E, R>): Effect.Effect<A, E, R> {
    return Effect.acquireUseRelease(
      this.#countWork(1),
      () => effect,
      () => this.#countWork(-1),
    )
  }

  /** If the agent has ignored a cancel, the process is stopped as soon as it has no other work. */
  get replaceIfUnsettled(): Effect.Effect<void> {
    return this.#countWork(0)
  }

  /** Takes no more work. Its sessions move to a new process at their next turn, and it stops with the last. */
  retire(): void {
    if (this.#state === 'current') this.#state = 'retired'
    if (this.#users === 0) this.#beginStop()
  }

  get stop(): Effect.Effect<void> {
    return Effect.suspend(() => Fiber.join(this.#beginStop()))
  }

  postponeIdle(): void {
    this.#idleTimer?.interruptUnsafe()
    if (this.#working > 0 || this.#stopping) return
    if (this.#state === 'unsettled') this.#beginStop()
    else this.#idleTimer = Effect.runFork(this.#stopWhenIdle())
  }

  get #connectionState(): AcpConnection['state'] {
    return Effect.suspend(() => {
      if (!Deferred.isDoneUnsafe(this.#connection)) return Effect.succeed('open')
      return Effect.flatMap(this.connection, ({ state }) => state).pipe(Effect.orElseSucceed(() => 'ended' as const))
    })
  }

  #countWork(change: number): Effect.Effect<void> {
    return Effect.map(this.#connectionState, (state) => {
      if (state === 'unsettled') this.#state = state
      this.#working += change
      this.postponeIdle()
    })
  }

  #stopWhenIdle(): Effect.Effect<void, unknown> {
    const wait = Effect.sleep(this.#users > 0 ? this.#limits.idleMs : this.#limits.lingerMs)
    return Effect.andThen(wait, this.dispensable).pipe(
      Effect.repeat({ until: (dispensable) => dispensable }),
      Effect.map(() => void this.#beginStop()),
    )
  }

  #beginStop(): Fiber.Fiber<void> {
    this.#state = 'retired'
    this.#idleTimer?.interruptUnsafe()
    const stopped = new WeftError({ message: `${this.launch.agent.name} was stopped before it had started.` })
    Deferred.doneUnsafe(this.#connection, Exit.fail(stopped))
    // Yielding first lets this assignment happen before anything that closing the scope sets off.
    return (this.#stopping ??= Effect.runFork(Effect.andThen(Effect.yieldNow, Scope.close(this.#scope, Exit.void))))
  }
}
