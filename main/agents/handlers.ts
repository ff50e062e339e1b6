import { Effect, Queue, Semaphore, Stream } from 'effect'
import { AgentsContract } from '../../common/contract/agents.ts'
import type { WeftError } from '../../common/errors.ts'
import { SessionStore } from '../history/index.ts'
import { Secrets } from '../settings/index.ts'
import { Agents } from './agents.ts'
import { Connector } from './connector.ts'
import { explainNotStarted, notStarted, onPipes, Processes, TerminalEnvironment } from '../processes/index.ts'
import { Launcher } from './launcher.ts'
import {
  checkAgent,
  CHECKS_AT_ONCE,
  installAgent,
  logIn,
  logOut,
  onPseudoTerminal,
  uninstallAgent,
} from './setup/index.ts'
import { Statuses } from './statuses.ts'

/** What `work` reports while it runs. The stream ends, or fails, with it. */
const reports = <A, E, R>(work: (report: (value: A) => void) => Effect.Effect<unknown, E, R>): Stream.Stream<A, E, R> =>
  Stream.callback<A, E, R>(
    (queue) => Effect.forkScoped(Queue.into(Effect.asVoid(work((value) => Queue.offerUnsafe(queue, value))), queue)),
    { bufferSize: 1024, strategy: 'sliding' },
  )

export const AgentsHandlers = AgentsContract.toLayer(
  Effect.gen(function* () {
    const agents = yield* Agents
    const statuses = yield* Statuses
    const launcher = yield* Launcher
    const connector = yield* Connector
    const terminal = yield* TerminalEnvironment
    const sessions = yield* SessionStore
    const { redactor } = yield* Secrets
    const checks = yield* Semaphore.make(CHECKS_AT_ONCE)
    const keyboards = new Map<string, (text: string) => void>()

    return {
      'agents.list': () => statuses.changes,
      'agents.check': ({ agent }) => checks.withPermits(1)(checkAgent(agent)),
      'agents.rescan': () => Effect.andThen(terminal.reload, statuses.refresh),
      'agents.install': ({ agent }) => reports((report: (message: string) => void) => installAgent(agent, report)),
      'agents.uninstall': ({ agent }) => uninstallAgent(agent),
      'agents.login': ({ agent, method, ...size }) =>
        reports((report: (text: string) => void) => {
          const show = (text: string): void => report(redactor.text(text))
          return logIn(agent, method, {
            show,
            inTerminal: (command) =>
              Effect.gen(function* () {
                const plan = yield* onPseudoTerminal(agent, command, size)
                const start = yield* (yield* Processes).prepare(plan, onPipes)
                return yield* Effect.callback<number | null, WeftError>((resume) => {
                  const child = start()
                  for (const output of [child.stdout, child.stderr]) output.setEncoding('utf8').on('data', show)
                  child.stdin.on('error', () => {})
                  keyboards.set(agent, (text) => child.stdin.write(text))
                  child.on('error', (error) => resume(Effect.fail(explainNotStarted(notStarted(plan, error)))))
                  child.on('exit', () => child.stdin.end()).on('close', (status) => resume(Effect.succeed(status)))
                })
              }).pipe(Effect.scoped),
          })
        }),
      'agents.loginInput': ({ agent, text }) => Effect.sync(() => keyboards.get(agent)?.(text)),
      'agents.logout': ({ agent }) => logOut(agent),
      'agents.cancelSubagent': ({ sessionId, subagent }) => agents.cancelSubagent(sessionId, subagent),
      'agents.traffic': Effect.fnUntraced(function* ({ sessionId }) {
        const record = yield* sessions.get(sessionId)
        const agent = yield* launcher.find(record.agent)
        return connector.log(agent, sessionId).follow()
      }, Stream.unwrap),
    }
  }),
)
