import { Model } from '@strands-agents/sdk'
import type { WorkerConfig, WorkerModel } from '../../common/worker-config.ts'
import type { SelectOption, SessionHandle } from '../bridge/index.ts'
import { HostedModel, knownReasoning, modelsProblem } from '../models/index.ts'

const EFFORT_NAMES: Record<string, string> = {
  off: 'No reasoning',
  low: 'Low effort',
  medium: 'Medium effort',
  high: 'High effort',
  xhigh: 'Extra high effort',
  max: 'Maximum effort',
}

/** Holds the place until a turn picks its model. With none given, Strands would call Bedrock. */
export class NoModel extends Model {
  getConfig = (): object => ({})
  updateConfig(): void {}
  stream(): never {
    throw new Error('No model is chosen.')
  }
}

const modelNamed = ({ models }: WorkerConfig, name: string): WorkerModel | undefined =>
  Object.hasOwn(models, name) ? models[name] : undefined

function effortOption(model: WorkerModel | undefined): SelectOption[] {
  const reasoning = model && knownReasoning(model)
  if (!reasoning) return []
  const options = reasoning.efforts.map((value) => ({ value, name: EFFORT_NAMES[value] ?? value }))
  return [{ id: 'effort', name: 'Reasoning', category: 'thought_level', currentValue: reasoning.initial, options }]
}

/** The choice of model and, if the one that is `chosen` can reason, of its effort. */
export function modelOptions(config: WorkerConfig, chosen: string | undefined): SelectOption[] {
  const currentValue = chosen ?? config.agent.model ?? config.defaultModel ?? Object.keys(config.models)[0]
  if (!currentValue) return []
  const options = Object.entries(config.models).map(([name, { model }]) => ({ value: name, name, description: model }))
  const model = modelNamed(config, currentValue)
  // Another model is never used in silence in place of one that is missing.
  if (!model) options.push({ value: currentValue, name: currentValue, description: 'Not set up' })
  return [{ id: 'model', name: 'Model', category: 'model', currentValue, options }, ...effortOption(model)]
}

export async function openModel(config: WorkerConfig, session: SessionHandle, signal: AbortSignal): Promise<Model> {
  const name = session.option('model')
  if (!name) {
    throw modelsProblem(
      'No model is set up. Add one in Settings → Models (or to "models" in settings.json), or set ANTHROPIC_API_KEY, OPENAI_API_KEY or GEMINI_API_KEY.',
    )
  }
  const settings = modelNamed(config, name)
  if (!settings)
    throw modelsProblem(`There is no model named "${name}". Add it in Settings → Models, or choose another.`)
  return HostedModel.open(name, settings, session, signal)
}
