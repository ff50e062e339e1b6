import { Effect, type Scope } from 'effect'
import { Processes, type RunningProcess } from '../processes.ts'
import { sendSignal } from '../system/process-table.ts'

/** nsenter stops itself when it sees its child stop, which it may do just after the first signal to go on. */
const AGAIN_MS = 100

const held = new WeakSet<RunningProcess>()
const condemned = new WeakSet<RunningProcess>()

export interface Hold {
  /** Keeps the agent stopped after the scope has closed. The result kills it, so that it never runs again. */
  condemn(): Effect.Effect<void>
}

/** Keeps a session's outside agent from running until the scope closes. */
export const holdAgent = Effect.fnUntraced(function* (sessionId: string): Effect.fn.Return<Hold, never, Scope.Scope> {
  const { running } = yield* Processes
  const agents = [...running].filter(({ plan }) => plan.purpose === 'agent' && plan.owner?.sessionId === sessionId)
  const signal = (name: NodeJS.Signals): void => {
    for (const agent of agents) if (running.has(agent)) sendSignal(-agent.pid, name)
  }
  for (const agent of agents) held.add(agent)
  signal('SIGSTOP')
  yield* Effect.addFinalizer(() =>
    Effect.sync(() => {
      if (agents.some((agent) => condemned.has(agent))) return
      for (const agent of agents) held.delete(agent)
      signal('SIGCONT')
      setTimeout(() => agents.some((agent) => held.has(agent)) || signal('SIGCONT'), AGAIN_MS).unref()
    }),
  )
  return {
    condemn() {
      for (const agent of agents) condemned.add(agent)
      return Effect.sync(() => signal('SIGKILL'))
    },
  }
})
