import { Effect } from 'effect'
import { Secrets, SettingsFile } from '../settings/index.ts'
import { type Environment, resolveModels } from './resolve.ts'

/** The models for the bundled worker, from settings, the stored keys and an environment that still has its keys. */
export const workerModels = Effect.fnUntraced(function* (env: Environment) {
  const { settings } = yield* (yield* SettingsFile).current
  const secrets = yield* Secrets
  const resolved = resolveModels(settings, env, yield* secrets.stored)
  for (const { apiKey } of Object.values(resolved.models)) secrets.redactor.add(apiKey)
  return resolved
})
