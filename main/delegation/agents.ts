import { Effect } from 'effect'
import { WeftError } from '../../common/errors.ts'
import { Agents, Statuses } from '../agents/index.ts'
import { modelsOf } from '../runs/index.ts'

/** The agents that can take a task. One that is only `found` has not been started yet, and probably works. */
export const readyAgents = Effect.gen(function* () {
  const agents = yield* Agents
  const usable = (yield* (yield* Statuses).list).filter(({ status }) => status === 'ready' || status === 'found')
  const real = yield* Effect.filter(usable, ({ id }) => Effect.map(agents.require(id), ({ demo }) => !demo))
  return yield* Effect.forEach(real, ({ id, name, description }) =>
    Effect.map(modelsOf(id), (models) => ({
      id,
      name,
      description,
      models: models?.choices.map(({ value }) => value),
    })),
  )
})

/** Fails unless the agent can take a task with this model. Gives the choices for its session. */
export const choicesFor = Effect.fnUntraced(function* (agent: string, model: string | undefined) {
  const ready = yield* readyAgents
  if (!ready.some(({ id }) => id === agent)) {
    const known = (yield* (yield* Statuses).list).find(({ id }) => id === agent)
    const others = ready.map(({ id }) => id).join(', ')
    return yield* new WeftError({
      message: `The agent "${agent}" cannot take a task. ${known?.problem ?? ''} These can: ${others}.`,
    })
  }
  if (!model) return undefined
  // An agent that has never run has not told its models. Its first turn then fails if it lacks this one.
  const { optionId = 'model', choices } = (yield* modelsOf(agent)) ?? {}
  if (choices && !choices.some(({ value }) => value === model)) {
    const offered = choices.map(({ value }) => value).join(', ')
    return yield* new WeftError({ message: `The agent "${agent}" has no model "${model}". It has: ${offered}.` })
  }
  return { [optionId]: model }
})
