import { Effect, Layer } from 'effect'
import { WeftError } from '../../../common/errors.ts'
import { secretGlobs } from '../../../common/secret-files.ts'
import type { WorkerConfig } from '../../../common/worker-config.ts'
import { isStrandsAgent, workerConfig } from '../../models/index.ts'
import { describeProblem, SettingsFile, SettingsLayer } from '../../settings/index.ts'
import { DataFolder, dataFolderPath } from '../../storage/data-folder.ts'

/** The worker's configuration when another client starts it. That client, not Weft's policy, answers its requests. */
export const readAgentConfig = (id: string): Promise<WorkerConfig> =>
  Effect.gen(function* () {
    const { settings, file, problems } = yield* (yield* SettingsFile).current
    for (const problem of problems) console.error(`weft: ${describeProblem(file, problem)}`)
    if (!isStrandsAgent(id, settings)) {
      return yield* new WeftError({
        message: `"${id}" is neither a bundled agent nor one that the settings define by prompt, model or tools.`,
      })
    }
    return yield* workerConfig(id, process.env, secretGlobs)
  }).pipe(Effect.provide(Layer.provideMerge(SettingsLayer, DataFolder.layer(dataFolderPath()))), Effect.runPromise)
