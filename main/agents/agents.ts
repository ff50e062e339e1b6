import { Context, Effect, Layer, type Scope, Stream } from 'effect'
import { WeftError } from '../../common/errors.ts'
import type { SessionRecord } from '../../common/sessions.ts'
import type { AgentPart } from '../../common/transcript/index.ts'
import type { WorkerConfig } from '../../common/worker-config.ts'
import { SessionBindingStore } from '../kit/index.ts'
import { Sandbox } from '../sandbox/index.ts'
import { SettingsFile } from '../settings/index.ts'
import { DataFolder } from '../storage/data-folder.ts'
import type { AgentDefinition } from './catalogue.ts'
import { Connector } from './connector.ts'
import { Launcher } from './launcher.ts'
import { type AgentSession, openSession, type SessionCallbacks, type TurnTimes } from './open-session.ts'
import { Pool } from './pool.ts'
import { Statuses } from './statuses.ts'
import { forgetSession, type ImportableSession, listSessions, replaySession } from './stored-sessions.ts'
import { ToolEndpoint } from './tool-endpoint.ts'
import { trial } from './trial.ts'

const NEEDS = [
  Launcher,
  Pool,
  Sandbox,
  ToolEndpoint,
  Connector,
  Statuses,
  SessionBindingStore,
  SettingsFile,
  DataFolder,
]

const make = Effect.gen(function* () {
  const launcher = yield* Launcher
  const pool = yield* Pool
  // The whole context would bring the layer's scope along, and what a caller opens would then never close.
  const services = Context.pick(...NEEDS)(yield* Effect.context<(typeof NEEDS)[number]['Identifier']>())

  const opened = new Map<string, AgentSession>()
  const open = Effect.fnUntraced(function* (record: SessionRecord, callbacks: SessionCallbacks) {
    const session = yield* Effect.provideContext(openSession(record, callbacks), services)
    opened.set(record.id, session)
    yield* Effect.addFinalizer(() => Effect.sync(() => opened.get(record.id) === session && opened.delete(record.id)))
    return session
  })

  const cancelSubagent = Effect.fnUntraced(function* (sessionId: string, subagent: string) {
    const session = opened.get(sessionId)
    if (!session) return yield* new WeftError({ message: 'This sub-agent has ended, or another Weft is running it.' })
    return yield* Effect.mapError(session.handle.cancelSubagent(subagent), ({ message }) => new WeftError({ message }))
  })

  return Agents.of({
    require: (id) => launcher.find(id),
    open,
    cancelSubagent,
    *turnTimes() {
      for (const [id, session] of opened) {
        const times = session.turnTimes()
        if (times) yield [id, times]
      }
    },
    forget: (record) => Effect.provideContext(forgetSession(record), services),
    stopAll: pool.stop(),
    listSessions: (agent, filter) => Stream.provideContext(listSessions(agent, filter), services),
    replay: (record, sessionId) => Stream.provideContext(replaySession(record, sessionId), services),
    trial: (models, prompt) => Effect.provideContext(trial(models, prompt), services),
  })
})

/** What the rest of the app asks of agents. */
export class Agents extends Context.Service<
  Agents,
  {
    /** Fails when no agent has this id. */
    require(id: string): Effect.Effect<AgentDefinition, WeftError>
    /** Opens a session on its agent, which is started if need be. A process ends with its last session. */
    open(record: SessionRecord, callbacks: SessionCallbacks): Effect.Effect<AgentSession, WeftError, Scope.Scope>
    /** Asks one sub-agent of an open session to stop. */
    cancelSubagent(sessionId: string, subagent: string): Effect.Effect<void, WeftError>
    /** For each open session that has had a turn. */
    turnTimes(): Iterable<readonly [sessionId: string, TurnTimes]>
    /** Drops the binding of a closed session, and has the agent delete its copy. It waits a few seconds at most. */
    forget(record: Pick<SessionRecord, 'id'>): Effect.Effect<void, WeftError>
    /** Ends every agent's process tree. */
    readonly stopAll: Effect.Effect<void>
    /** The sessions that an agent has stored itself, fetched a page at a time. */
    listSessions(agent: string, filter?: { readonly cwd?: string }): Stream.Stream<ImportableSession, WeftError>
    /** The history of one of those, which is then bound to `record`. */
    replay(
      record: Pick<SessionRecord, 'id' | 'agent' | 'cwd'>,
      agentSessionId: string,
    ): Stream.Stream<AgentPart, WeftError>
    /** Gives a model's answer to one prompt. */
    trial(models: Pick<WorkerConfig, 'models' | 'defaultModel'>, prompt: string): Effect.Effect<string, WeftError>
  }
>()('weft/Agents') {
  static readonly layer = Layer.effect(Agents, make)
}
