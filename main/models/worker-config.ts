import { Effect } from 'effect'
import { bundledAgents } from '../../common/bundled-agents.ts'
import type { WorkerConfig } from '../../common/worker-config.ts'
import { Secrets, SettingsFile } from '../settings/index.ts'
import { DataFolder } from '../storage/data-folder.ts'
import { type Environment, resolveModels } from './resolve.ts'

/** The models for the bundled worker, from settings, the stored keys and an environment that still has its keys. */
const workerModels = Effect.fnUntraced(function* (env: Environment) {
  const { settings } = yield* (yield* SettingsFile).current
  const secrets = yield* Secrets
  const resolved = resolveModels(settings, env, yield* secrets.stored)
  for (const { apiKey } of Object.values(resolved.models)) secrets.redactor.add(apiKey)
  return resolved
})

/** Where the worker keeps an agent's conversations, each in a folder named by the agent's session id. */
export const workerStore = (data: DataFolder['Service'], agent: string): string =>
  data.path('agents', encodeURIComponent(agent).replaceAll('.', '%2E'))

/** All that the worker needs to serve this agent. */
export const workerConfig = Effect.fnUntraced(function* (id: string, env: Environment, hiddenPaths: readonly string[]) {
  const data = yield* DataFolder
  const { settings } = yield* (yield* SettingsFile).current
  const { systemPrompt, model, tools } = settings.agents?.[id] ?? {}
  const demo = bundledAgents.find((agent) => agent.id === id)?.demo
  const config: WorkerConfig = {
    // The tour needs no key, so it is given none, and the keychain is not opened for it.
    ...(demo ? { models: {} } : yield* workerModels(env)),
    agent: { id, systemPrompt, model, tools },
    storeDir: workerStore(data, id),
    tourFolder: data.path('tour'),
    hiddenPaths,
  }
  return config
})
