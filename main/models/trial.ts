import { Context, type Effect } from 'effect'
import type { WeftError } from '../../common/errors.ts'
import type { WorkerConfig } from '../../common/worker-config.ts'

/** Gives a model's answer to one prompt. That takes a worker, so main/agents provides it. */
export class ModelTrial extends Context.Service<
  ModelTrial,
  { trial(models: Pick<WorkerConfig, 'models' | 'defaultModel'>, prompt: string): Effect.Effect<string, WeftError> }
>()('weft/ModelTrial') {}
