import { AsyncLocalStorage } from 'node:async_hooks'
import {
  Agent,
  type AgentStreamEvent,
  type Model,
  type Tool,
  type ToolContext,
  type ToolStreamEvent,
} from '@strands-agents/sdk'
import { fieldsOf } from './call-description.ts'
import { keepUnfinishedAnswers } from './model-calls.ts'

interface Supervisor {
  /** The session's own agent. Any other that starts during its turn is a sub-agent. */
  readonly main: Agent
  readonly signal: AbortSignal
  /** The sub-agent waits at the event until this returns. */
  follow(event: AgentStreamEvent): void
}

const supervisors = new AsyncLocalStorage<Supervisor>()
const wrapped = new WeakSet<Agent>()
const probed = new WeakMap<Agent, Promise<void>>()

/** Whether `agent.asTool()` made this tool. Strands does not export its class. */
export const isSubAgent = (tool: Tool): boolean => 'toolRegistry' in fieldsOf(Reflect.get(tool, 'agent'))

/** Whether a tool is passing on the events of an agent that it runs. */
export function isFromSubAgent({ data }: ToolStreamEvent): boolean {
  const fields = fieldsOf(data)
  return 'agent' in fields && 'type' in fields
}

/** `Agent.prototype` of the copy of Strands that made this agent, which need not be ours. */
function basePrototype(agent: Agent): Agent {
  const parent = Object.getPrototypeOf(agent) as Agent
  return 'stream' in parent ? basePrototype(parent) : agent
}

async function* supervised(agent: Agent, events: ReturnType<Agent['stream']>, supervisor: Supervisor): typeof events {
  // A graph with a cycle would otherwise go round for ever on cancelled answers.
  supervisor.signal.throwIfAborted()
  const removeMiddleware = keepUnfinishedAnswers(agent)
  try {
    while (true) {
      const step = await events.next()
      if (step.done) return step.value
      supervisor.follow(step.value)
      yield step.value
    }
  } finally {
    await events.return(undefined as never)
    removeMiddleware()
  }
}

/** Strands has no hook for all agents, but `invoke()`, `asTool()`, `Graph` and `Swarm` all go through `stream()`. */
function wrapStream(prototype: Agent): void {
  if (wrapped.has(prototype)) return
  wrapped.add(prototype)
  const stream = Reflect.get(prototype, 'stream')
  prototype.stream = function (this: Agent, input, options) {
    const supervisor = supervisors.getStore()
    if (!supervisor || supervisor.main === this) return stream.call(this, input, options)
    const cancelSignal = AbortSignal.any([supervisor.signal, options?.cancelSignal].filter((one) => one != null))
    return supervised(this, stream.call(this, input, { ...options, cancelSignal }), supervisor)
  }
}

const UNSEEN = 'This version of Strands can run a sub-agent past the permission gate. Use the one that weft depends on.'

/** Starts an agent in a turn that is already over. The wrapper refuses that, so any other outcome means it was bypassed. */
async function probe(main: Agent): Promise<void> {
  const signal = AbortSignal.abort(new Error('The wrapper has seen this agent.'))
  const model = { getConfig: () => ({}) } as Model
  const agent = new (basePrototype(main).constructor as typeof Agent)({ model, printer: false })
  const toolUse = { name: 'probe', toolUseId: 'probe', input: { input: '' } }
  const asTool = agent.asTool({ name: 'probe' }).stream({ toolUse } as unknown as ToolContext)
  const outcomes = await superviseSubAgents({ main, signal, follow() {} }, () =>
    Promise.all([
      agent.invoke('').catch((error: unknown) => error),
      asTool.next().then((step) => step.done && step.value.error),
    ]),
  )
  if (outcomes.some((outcome) => outcome !== signal.reason)) throw new Error(UNSEEN)
}

/** The wrapper leans on how Strands works inside, so no session opens on a copy of Strands for which that fails. */
export function assertSubAgentsAreSeen(main: Agent): Promise<void> {
  const prototype = basePrototype(main)
  const result = probed.get(prototype) ?? probe(main)
  probed.set(prototype, result)
  return result
}

/** Runs a turn so that every agent that it starts, by whatever route, is followed and can be cancelled. */
export function superviseSubAgents<Result>(supervisor: Supervisor, turn: () => Result): Result {
  wrapStream(Agent.prototype)
  wrapStream(basePrototype(supervisor.main))
  return supervisors.run(supervisor, turn)
}
