import { isLoopback, openRouter, providers } from '../../common/providers.ts'
import { type ModelSettings, Provider, type Settings } from '../../common/settings.ts'
import type { WorkerConfig, WorkerModel } from '../../common/worker-config.ts'

export type Environment = Readonly<Record<string, string | undefined>>
type WorkerModels = Pick<WorkerConfig, 'models' | 'defaultModel'>

const originOf = (url: string | undefined): string | undefined =>
  url && URL.canParse(url) ? new URL(url).origin : undefined

const variable = (env: Environment, name: string | undefined): string | undefined =>
  (name && env[name]?.trim()) || undefined

/** The name of a model's stored key. It includes the endpoint, so that a key does not follow a changed address. */
export const secretName = (name: string, { provider, baseUrl }: ModelSettings): string =>
  `model:${name}@${originOf(baseUrl) ?? provider}`

/** The variables that may hold a model's key. A standard key goes only to its own provider, or stays on this machine. */
export function keyVariablesFor(model: ModelSettings, env: Environment): readonly string[] {
  if (model.apiKeyEnv) return [model.apiKeyEnv]
  const origin = originOf(model.baseUrl)
  if (origin === originOf(openRouter.baseUrl)) return [openRouter.keyVariable]
  const { baseUrl, urlVariable, keyVariables } = providers[model.provider]
  const isOwn = origin && [baseUrl, variable(env, urlVariable)].some((url) => originOf(url) === origin)
  return !model.baseUrl || isOwn || isLoopback(model.baseUrl) ? keyVariables : []
}

/** A model for each standard key in the environment, named after its provider. */
function modelsFromEnvironment(env: Environment): [string, ModelSettings][] {
  return Provider.literals.flatMap((provider): [string, ModelSettings][] => {
    const facts = providers[provider]
    const apiKeyEnv = facts.keyVariables.find((name) => variable(env, name))
    const model = variable(env, facts.modelVariable) ?? facts.model
    if (!apiKeyEnv || !model) return []
    // Few of the servers that stand in for OpenAI have its Responses API, and all have chat.
    const baseUrl = variable(env, facts.urlVariable)
    const standIn = provider === 'openai' && baseUrl && originOf(baseUrl) !== originOf(facts.baseUrl)
    return [
      [
        provider,
        standIn ? { provider: 'openai-compatible', model, baseUrl, apiKeyEnv } : { provider, model, apiKeyEnv },
      ],
    ]
  })
}

/** The models in settings, then those that the environment offers under names that are still free. */
export function availableModels(settings: Settings, env: Environment): [string, ModelSettings][] {
  const own = settings.models ?? {}
  return [...Object.entries(own), ...modelsFromEnvironment(env).filter(([name]) => !Object.hasOwn(own, name))]
}

/** The models as the worker needs them, each with its endpoint and key. `stored` holds keys by `secretName`. */
export function resolveModels(settings: Settings, env: Environment, stored: Environment): WorkerModels {
  const models = availableModels(settings, env).map(([name, model]): [string, WorkerModel] => {
    const facts = providers[model.provider]
    const storedKey = stored[secretName(name, model)]
    const apiKey =
      storedKey ??
      keyVariablesFor(model, env)
        .map((key) => variable(env, key))
        .find(Boolean)
    // The endpoint variable belongs with the key variable: a stored key was given for the provider's own endpoint.
    const baseUrl = model.baseUrl ?? (storedKey ? undefined : variable(env, facts.urlVariable))
    return [name, { ...model, ...(baseUrl && { baseUrl }), ...(apiKey && { apiKey }) }]
  })
  return { models: Object.fromEntries(models), defaultModel: settings.defaultModel ?? models[0]?.[0] }
}
