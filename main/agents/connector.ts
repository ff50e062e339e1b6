import { mkdirSync } from 'node:fs'
import { dirname } from 'node:path'
import { Context, Effect, Layer, type Scope } from 'effect'
import { messageOf, WeftError } from '../../common/errors.ts'
import {
  type AcpConnection,
  commandLine,
  connectAgent,
  type ConnectAgentOptions,
  SessionBindingStore,
} from '../kit/index.ts'
import { onPipes, Processes } from '../processes/index.ts'
import { Secrets } from '../settings/index.ts'
import { Installation } from '../storage/installation.ts'
import { writeFileAtomically } from '../storage/write-file.ts'
import { type AgentDefinition, runsInWorker } from './catalogue.ts'
import { describeExit, type KitError } from './failures.ts'
import type { Launch } from './launcher.ts'
import { makeTrafficLogs, type TrafficLog } from './traffic-log.ts'

/** All bundled sessions hang if the worker does, so one that stops answering is replaced. */
export const WorkerHeartbeatMs = Context.Reference('weft/WorkerHeartbeatMs', { defaultValue: () => 10_000 })

const writeLaunchFiles = ({ agent, process: { files = {} } }: Launch): Effect.Effect<void, WeftError> =>
  Effect.try({
    try: () => {
      for (const [path, text] of Object.entries(files)) {
        mkdirSync(dirname(path), { recursive: true, mode: 0o700 })
        writeFileAtomically(path, text)
      }
    },
    catch: (error) => new WeftError({ message: `The rules for ${agent.name} were not written: ${messageOf(error)}` }),
  })

interface Hooks extends Pick<ConnectAgentOptions, 'onQuestion'> {
  /** Gets what the agent prints apart from its messages. */
  readonly onOutput?: (text: string) => void
}

const make = Effect.gen(function* () {
  const processes = yield* Processes
  const { version } = yield* Installation
  const bindings = yield* SessionBindingStore
  const heartbeatMs = yield* WorkerHeartbeatMs
  const logs = yield* makeTrafficLogs((yield* Secrets).redactor)
  const loginOnStart = new Map<string, string>()

  const log = (agent: AgentDefinition, sessionId = ''): Effect.Effect<TrafficLog, never, Scope.Scope> =>
    logs(runsInWorker(agent) ? agent.id : `${agent.id}\0${sessionId}`)

  const connect = Effect.fnUntraced(function* (launch: Launch, { onOutput, ...options }: Hooks = {}) {
    const { id, name, profile } = launch.agent
    const { command, args, cwd, env, meta, owner } = launch.process
    const traffic = yield* log(launch.agent, owner?.sessionId)
    yield* writeLaunchFiles(launch)
    const spawn = yield* processes.prepare(launch.process, onPipes)
    const connection = yield* connectAgent(id, {
      cwd,
      env,
      spawn,
      meta,
      providers: [{ ...profile, name, command, args }],
      clientInfo: { name: 'weft', version },
      heartbeatMs: runsInWorker(launch.agent) ? heartbeatMs : undefined,
      unsettledCancel: 'session',
      keepUnsettledBinding: true,
      // Sessions answer their own questions. This tells the agent that it may ask.
      onQuestion: () => Effect.undefined,
      ...options,
      onSpawn: (pid) => traffic.addStatus(`Process ${pid} started: ${commandLine([command, ...args])}`),
      onTraffic: (direction, line) => {
        traffic.add(direction === 'noise' ? 'received' : direction, line)
        if (direction === 'noise') onOutput?.(`${line}\n`)
      },
      onStderr: (text) => {
        traffic.addStderr(text)
        onOutput?.(text)
      },
    }).pipe(
      Effect.provideService(SessionBindingStore, bindings),
      Effect.tapError((error) => Effect.sync(() => traffic.addStatus(error.message))),
    )
    yield* Effect.forkDetach(
      Effect.map(connection.ended, (end) =>
        traffic.addStatus(`Process ${connection.pid} ended: ${describeExit(end) ?? end.message}`),
      ),
    )
    const method = loginOnStart.get(id)
    if (method) yield* connection.authenticate(method).pipe(Effect.timeout('30 seconds'), Effect.ignore)
    return connection
  })

  return Connector.of({ connect, log, loginOnStart })
})

/** Starts agents' processes with the app's options, recording each process and what passes to and from it. */
export class Connector extends Context.Service<
  Connector,
  {
    connect(launch: Launch, hooks?: Hooks): Effect.Effect<AcpConnection, KitError | WeftError, Scope.Scope>
    /** One log follows a session's agent across restarts, so that the last words of a crash can still be read. */
    log(agent: AgentDefinition, sessionId: string): Effect.Effect<TrafficLog, never, Scope.Scope>
    /** By agent: a login method that lasts only as long as a process, and so is repeated whenever one starts. */
    readonly loginOnStart: Map<string, string>
  }
>()('weft/Connector') {
  static readonly layer = Layer.effect(Connector, make)
}
