import { statSync } from 'node:fs'
import { Effect, Equal, Exit, Scope } from 'effect'
import type { WeftError } from '../../common/errors.ts'
import type { SessionRecord, SessionState } from '../../common/sessions.ts'
import type { AcpConnection, AcpSessionHandle, SessionOptions } from '../kit/index.ts'
import { projectSettings, SettingsFile } from '../settings/index.ts'
import { confineSession } from './confinement.ts'
import type { KitError } from './failures.ts'
import { type Launch, Launcher } from './launcher.ts'
import { Pool } from './pool.ts'
import type { PooledProcess } from './pooled-process.ts'
import { Statuses } from './statuses.ts'
import { ToolEndpoint, withoutUnreachableTools } from './tool-endpoint.ts'

export type SessionCallbacks = Pick<SessionOptions, 'onPermission' | 'onQuestion' | 'onParts' | 'onControls'>

/** When the first turn began and the last one ended, which is Infinity while it runs. */
export type TurnTimes = Readonly<Record<'first' | 'last', number>>

/** A session on a running agent, for as long as the scope that opened it. */
export interface AgentSession {
  readonly handle: AcpSessionHandle
  readonly accepts: NonNullable<SessionState['accepts']>
  /** The agent began a new session, and knows nothing of any earlier turn. */
  readonly contextLost: boolean
  /** Whose login or key pays, if the agent says. */
  readonly account: Effect.Effect<string | undefined>
  /** The process has ended or is to be replaced, or would now be started differently. Open the session again. */
  readonly stale: Effect.Effect<boolean>
  /** Waits until the search for secret files has ended, and its sandbox is known to hide them all. If this gives false, it is stale and must get no prompt. */
  readonly confirm: Effect.Effect<boolean>
  readonly ended: Effect.Effect<void>
  /** Nothing before its first turn. */
  readonly turnTimes: () => TurnTimes | undefined
  /** Keeps the process from counting as idle during a turn. */
  turn<A, E, R>(effect: Effect.Effect<A, E, R>): Effect.Effect<A, E, R>
  /** Fails with an error of `handle` in words for the user. If the agent needs a login, its status says so from then on. */
  explain(this: void, error: KitError): Effect.Effect<never, WeftError>
}

interface Attached {
  readonly process: PooledProcess
  readonly connection: AcpConnection
  readonly handle: AcpSessionHandle
  readonly contextLost: boolean
}

const CANNOT_LOAD = new Set(['SessionNotBound', 'Unsupported', 'AcpRequestFailed', 'AcpTimeout'])

const folderId = (path: string): number | undefined => statSync(path, { throwIfNoEntry: false })?.ino

const chosenPartOf = ({ process, chosenEnv, session }: Launch): unknown => [{ ...process, env: chosenEnv }, session]

/** Loads the bound session or begins a new one, and tries a new process if this one dies meanwhile. */
const attach = Effect.fnUntraced(function* (
  launch: Launch,
  sessionKey: string,
  options: SessionOptions,
  load: boolean,
): Effect.fn.Return<Attached, KitError | WeftError, Pool | Scope.Scope> {
  const holding = yield* Scope.fork(yield* Effect.scope)
  const { process, reused } = yield* Scope.provide((yield* Pool).acquire(launch), holding)
  let loading = load

  const opening = Effect.gen(function* () {
    const connection = yield* process.connection
    const usable = withoutUnreachableTools(options, connection)
    const loaded = !load
      ? undefined
      : yield* connection.loadSession({ sessionKey }, { ...usable, preferResume: true }).pipe(
          Effect.catchIf(
            ({ _tag }) => CANNOT_LOAD.has(_tag),
            () => Effect.undefined,
          ),
        )
    loading = false
    const handle = loaded ?? (yield* connection.newSession({ ...usable, sessionKey }))
    return { process, connection, handle, contextLost: !loaded }
  })

  const recover = (error: KitError | WeftError): ReturnType<typeof attach> => {
    const died = error._tag === 'ConnectionClosed' && error.reason !== 'closed'
    if (died) process.retire()
    const leave = Scope.close(holding, Exit.void)
    if (died && reused) return Effect.andThen(leave, attach(launch, sessionKey, options, load))
    if (died && loading) return Effect.andThen(leave, attach(launch, sessionKey, options, false))
    return Effect.andThen(leave, Effect.fail(error))
  }

  return yield* Effect.catch(process.work(opening), recover)
})

export const openSession = Effect.fnUntraced(function* (record: SessionRecord, callbacks: SessionCallbacks) {
  const launcher = yield* Launcher
  const statuses = yield* Statuses
  const { settings } = yield* (yield* SettingsFile).current
  const launch = yield* launcher.plan(record.agent, record)
  const { agent } = launch
  const startedIn = folderId(launch.process.cwd)
  const confined = yield* confineSession(record, launch)

  const explain = Effect.fnUntraced(function* (error: KitError | WeftError) {
    const explained = launch.explain(error)
    if (error._tag === 'AuthRequired')
      yield* statuses.note(agent, { status: 'needs-login', problem: explained.message, authMethods: error.authMethods })
    return explained
  })

  const mode = projectSettings(settings, record.project).modes?.[agent.id]
  const options = yield* (yield* ToolEndpoint).admit(record.id, {
    ...confined.launch.session,
    ...callbacks,
    onPermission: confined.guard(callbacks.onPermission),
    cwd: record.cwd,
    choices: record.choices,
    mode,
  })
  const { process, connection, handle, contextLost } = yield* attach(confined.launch, record.id, options, true).pipe(
    Effect.catch((error) => Effect.flatMap(explain(error), (explained) => confined.withSandboxHint(error, explained))),
  )
  yield* Effect.forkScoped(Effect.andThen(connection.ended, confined.release))
  if ((statuses.statusOf(agent.id) ?? 'ready') !== 'ready') yield* statuses.note(agent, undefined)

  yield* Effect.addFinalizer(() => handle.close())

  let turnTimes: TurnTimes | undefined
  const noteTurn = (end: () => number): Effect.Effect<void> =>
    Effect.sync(() => void (turnTimes = { first: turnTimes?.first ?? Date.now(), last: end() }))

  const stale = Effect.gen(function* () {
    process.postponeIdle()
    if (!(yield* process.usable) || (yield* handle.snapshot).state === 'closed') return true
    const now = yield* launcher.plan(record.agent, record)
    // Another Weft may have removed the worktree and made it again, which leaves the process in the removed one.
    if (folderId(launch.process.cwd) !== startedIn) return true
    if (!Equal.equals(chosenPartOf(now), chosenPartOf(launch)) || (yield* confined.outdated)) return true
    // Some shells export something new each time that they start. That is no reason to end a dev server.
    return !Equal.equals(now.process.env, launch.process.env) && (yield* process.dispensable)
  })

  return {
    handle,
    contextLost,
    accepts: {
      images: connection.features.image,
      audio: connection.features.audio,
      files: connection.features.embeddedContext,
    },
    account: Effect.map(connection.authStatus, ({ account }) => account),
    stale: Effect.orElseSucceed(stale, () => true),
    confirm: confined.confirm,
    ended: Effect.asVoid(connection.ended),
    turnTimes: () => turnTimes,
    turn: (effect) =>
      Effect.acquireUseRelease(
        noteTurn(() => Infinity),
        () => process.work(Effect.ensuring(effect, confined.endTurn)),
        () => noteTurn(Date.now),
      ),
    explain: (error) =>
      Effect.gen(function* () {
        // A process that was running before a login may not notice it.
        if (error._tag === 'AuthRequired') process.retire()
        yield* process.replaceIfUnsettled
        return yield* Effect.flatMap(explain(error), Effect.fail)
      }),
  } satisfies AgentSession
})
