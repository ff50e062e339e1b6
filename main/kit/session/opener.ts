import { Effect, Semaphore, Stream } from 'effect'
import type { AgentPart } from '../../../common/transcript/index.ts'
import { bind, findSession, requireStore } from '../bindings/lookup.ts'
import { AcpRequestFailed, type LoadSessionError, type NewSessionError, Unsupported } from '../errors.ts'
import { requireFeature } from '../features.ts'
import { Replay } from '../translate/replay.ts'
import type {
  AcpSessionHandle,
  LoadSessionOptions,
  LoadSessionTarget,
  NewSessionOptions,
  SessionOptions,
} from '../types/session.ts'
import { string } from '../wire/json.ts'
import { ErrorCode } from '../wire/rpc.ts'
import { configure } from './configure.ts'
import { handleOf } from './handle.ts'
import type { SessionHost } from './host.ts'
import { loadHistory } from './load-history.ts'
import { openingOf } from './opening.ts'
import { PartQueue } from './part-queue.ts'
import type { Router } from './router.ts'
import type { WireSession } from './session.ts'

/** Opens a connection's sessions: new ones, stored ones, and stored ones just for their history. */
export class SessionOpener {
  readonly #host: SessionHost
  readonly #router: Router
  readonly #handles = new WeakMap<WireSession, AcpSessionHandle>()
  /** By session id, so that two loads of one session take turns. */
  readonly #locks = new Map<string, Semaphore.Semaphore>()

  constructor(host: SessionHost, router: Router) {
    this.#host = host
    this.#router = router
  }

  create(options: NewSessionOptions = {}): Effect.Effect<AcpSessionHandle, NewSessionError> {
    return Effect.gen({ self: this }, function* () {
      const host = this.#host
      // Found out first, so that the agent is not left with a session that nobody can name.
      if (options.sessionKey !== undefined) yield* requireStore(host)
      const { cwd, additionalDirectories, params, preamble, warnings } = openingOf(host, options, host.options.cwd)
      const stopExpecting = this.#router.expectSession()
      const session = yield* host.link
        .requestWith('session/new', params, (result) => {
          const sessionId = string(result.sessionId)
          if (!sessionId) return undefined
          const session = this.#router.add({ ...options, sessionId, cwd, additionalDirectories })
          session.controls.open(result)
          this.#router.deliverEarly(session)
          return session
        })
        .pipe(Effect.ensuring(Effect.sync(stopExpecting)))
      if (!session) {
        const message = `${host.link.name} answered session/new without a session id.`
        return yield* new AcpRequestFailed({ method: 'session/new', code: ErrorCode.internal, message })
      }
      session.preamble = preamble
      return yield* this.#complete(session, options, options.sessionKey, warnings)
    })
  }

  load(target: LoadSessionTarget, options: LoadSessionOptions = {}): Effect.Effect<AcpSessionHandle, LoadSessionError> {
    return Effect.flatMap(findSession(this.#host, target), ({ sessionId, cwd }) =>
      this.#lockOf(sessionId).withPermits(1)(this.#load(sessionId, cwd, target.sessionKey, options)),
    )
  }

  replay(target: LoadSessionTarget, options: SessionOptions = {}): Stream.Stream<AgentPart, LoadSessionError> {
    return Stream.unwrap(
      Effect.gen({ self: this }, function* () {
        const host = this.#host
        yield* requireFeature(host, 'loadSession')
        const { sessionId, cwd: storedCwd } = yield* findSession(host, target)
        const lock = this.#lockOf(sessionId)
        yield* Effect.acquireRelease(lock.take(1), () => lock.release(1), { interruptible: true })
        if (this.#router.sessions.has(sessionId)) {
          return yield* new Unsupported({
            feature: 'replay',
            message: 'A session cannot be replayed while it is open.',
          })
        }
        const { cwd, params } = openingOf(host, { mcpServers: [], ...options }, storedCwd)
        const queue = new PartQueue<AgentPart, LoadSessionError>(host.link.reader)
        const replay = new Replay(host.profile.dialect, cwd, (part) => queue.push(part))
        const session = this.#router.add({ onControls: options.onControls, sessionId, cwd })
        yield* Effect.addFinalizer(() => {
          queue.abandon()
          return Effect.promise(() => session.close())
        })
        yield* loadHistory(session, params, {
          isHeld: () => queue.isFull,
          onUpdate: (update, bytes) => {
            replay.apply(update)
            queue.weigh(bytes)
          },
        }).pipe(
          Effect.map(() => replay.end()),
          Effect.andThen(bind(session, target.sessionKey)),
          Effect.match({ onSuccess: () => queue.end(), onFailure: (error) => queue.end(error) }),
          Effect.forkScoped,
        )
        return queue.stream
      }),
    )
  }

  #load(
    sessionId: string,
    storedCwd: string,
    sessionKey: string | undefined,
    options: LoadSessionOptions,
  ): Effect.Effect<AcpSessionHandle, LoadSessionError> {
    return Effect.gen({ self: this }, function* () {
      const host = this.#host
      const open = this.#router.sessions.get(sessionId)
      if (open && !open.closed) return yield* Effect.as(bind(open, sessionKey), this.#handleOf(open))
      if (open) yield* Effect.promise(() => open.close())
      if (host.link.closed) return yield* host.link.closed

      const { loadSession, resumeSession } = host.features
      const resume = resumeSession && (!loadSession || options.preferResume)
      if (!resume) yield* requireFeature(host, 'loadSession')
      const { cwd, additionalDirectories, params, warnings } = openingOf(host, options, storedCwd)
      const session = this.#router.add({ ...options, sessionId, cwd, additionalDirectories })
      const opened = resume
        ? host.link.requestWith('session/resume', { ...params, sessionId }, (result) => session.controls.open(result))
        : loadHistory(session, params)
      yield* Effect.onError(opened, () => Effect.sync(() => session.dispose()))
      return yield* this.#complete(session, options, sessionKey, warnings)
    })
  }

  #complete(
    session: WireSession,
    options: SessionOptions,
    sessionKey: string | undefined,
    warnings: readonly string[],
  ): Effect.Effect<AcpSessionHandle, NewSessionError> {
    return configure(session, options).pipe(
      Effect.andThen(bind(session, sessionKey)),
      Effect.onError(() => Effect.sync(() => void session.close())),
      Effect.map(() => {
        for (const warning of warnings) session.warn(warning)
        session.announce(session.controls.current)
        return this.#handleOf(session)
      }),
    )
  }

  #handleOf(session: WireSession): AcpSessionHandle {
    const handle = this.#handles.get(session) ?? handleOf(session)
    this.#handles.set(session, handle)
    return handle
  }

  #lockOf(sessionId: string): Semaphore.Semaphore {
    const lock = this.#locks.get(sessionId) ?? Semaphore.makeUnsafe(1)
    this.#locks.set(sessionId, lock)
    return lock
  }
}
