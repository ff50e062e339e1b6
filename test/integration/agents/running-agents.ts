import { join } from 'node:path'
import { Effect, Exit, Layer, ManagedRuntime, Scope, Stream } from 'effect'
import { onTestFinished } from 'vitest'
import type { SessionRecord } from '../../../common/sessions.ts'
import { Agents, type AgentSession } from '../../../main/agents/index.ts'
import { PoolLimits } from '../../../main/agents/pool.ts'
import { servicesIn } from '../../../main/services.ts'
import { type Flags, script, scriptedAgent, type Step } from '../../support/scripted-agent.ts'
import { Weft } from '../../support/weft.ts'
import { newRecord } from '../history/store.ts'

const realEnvironment = process.env

const answerOf = (session: AgentSession, steps: Step[]) =>
  session.handle.promptParts([{ type: 'text', text: script(...steps) }]).pipe(
    Stream.map((part) => (part.type === 'text-delta' ? part.delta : '')),
    Stream.mkString,
    Effect.catch(session.explain),
    (turn) => session.turn(turn),
  )

/** The services in this process, with a scripted agent named `mine` that stores its sessions. */
export async function runningAgents(flags: (weft: Weft) => Flags = () => ({}), idleMs = 600_000) {
  const weft = new Weft()
  const store = join(weft.scratch, 'store')
  const mine = scriptedAgent({ store, ...flags(weft) })
  weft.writeSettings({ agents: { mine } })
  process.env = { ...weft.env }
  const limits = Layer.succeed(PoolLimits, { idleMs, lingerMs: idleMs })
  const runtime = ManagedRuntime.make(Layer.provide(servicesIn(weft.data), limits))
  onTestFinished(async () => {
    await runtime.dispose()
    process.env = realEnvironment
    await weft.dispose()
  })
  const run = runtime.runPromise
  const agents = await run(Effect.service(Agents))
  const record = (fields: Partial<SessionRecord> = {}) =>
    newRecord({ agent: 'mine', cwd: weft.project, project: weft.project, ...fields })

  async function open(of = record()) {
    const scope = Scope.makeUnsafe()
    const onPermission = (request: any) => Effect.succeed({ optionId: request.allowOptionId })
    const session = await run(Scope.provide(agents.open(of, { onPermission }), scope))
    const say = (...steps: Step[]) => run(answerOf(session, steps))
    const report = async (what: 'context' | 'session' | 'process') => JSON.parse(await say({ report: what }))
    return {
      session,
      record: of,
      say,
      report,
      pid: async () => (await report('process')).pid as number,
      stale: () => run(session.stale),
      close: () => run(Scope.close(scope, Exit.void)),
    }
  }
  return { weft, store, mine, runtime, run, agents, record, open }
}
