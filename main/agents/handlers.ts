import { Effect, Queue, Semaphore, Stream } from 'effect'
import { AgentsContract } from '../../common/contract/agents.ts'
import { SessionStore } from '../history/index.ts'
import { Agents } from './agents.ts'
import { Connector } from './connector.ts'
import { type ProcessPlan, type Pty, startOnPty, TerminalEnvironment } from '../processes/index.ts'
import { Launcher } from './launcher.ts'
import { McpLogins } from './mcp-logins/index.ts'
import { checkAgent, CHECKS_AT_ONCE, installAgent, logIn, logOut, uninstallAgent } from './setup/index.ts'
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
    const mcpLogins = yield* McpLogins
    const checks = yield* Semaphore.make(CHECKS_AT_ONCE)
    const keyboards = new Map<string, Pty>()

    return {
      'agents.list': () => statuses.changes,
      'agents.check': ({ agent }) => checks.withPermits(1)(checkAgent(agent)),
      'agents.rescan': () => Effect.andThen(terminal.reload, statuses.refresh),
      'agents.install': ({ agent }) => reports((report: (message: string) => void) => installAgent(agent, report)),
      'agents.uninstall': ({ agent }) => uninstallAgent(agent),
      'agents.login': ({ agent, method, ...size }) =>
        reports((show: (text: string) => void) => {
          const inTerminal = Effect.fnUntraced(function* (plan: ProcessPlan) {
            const { promise, resolve: onExit } = Promise.withResolvers<number>()
            keyboards.set(agent, yield* startOnPty(plan, size, { onOutput: show, onExit }))
            yield* Effect.addFinalizer(() => Effect.sync(() => keyboards.delete(agent)))
            return yield* Effect.promise(() => promise)
          }, Effect.scoped)
          return logIn(agent, method, { show, inTerminal })
        }),
      'agents.loginInput': ({ agent, text }) => Effect.sync(() => keyboards.get(agent)?.write(text)),
      'agents.logout': ({ agent }) => logOut(agent),
      'agents.mcpLogins': () => mcpLogins.loggedIn,
      'agents.logInToMcp': ({ server }) => mcpLogins.logIn(server),
      'agents.logOutOfMcp': ({ server }) => mcpLogins.logOut(server),
      'agents.cancelSubagent': ({ sessionId, subagent }) => agents.cancelSubagent(sessionId, subagent),
      'agents.traffic': Effect.fnUntraced(function* ({ sessionId }) {
        const record = yield* sessions.get(sessionId)
        const agent = yield* launcher.find(record.agent)
        return (yield* connector.log(agent, sessionId)).follow()
      }, Stream.unwrap),
    }
  }),
)
