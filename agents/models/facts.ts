import type { Usage } from '@strands-agents/sdk'
import { withAddress } from '../../common/providers.ts'
import type { WorkerModel } from '../../common/worker-config.ts'
import { lookUp } from './catalogue.ts'
import { askProvider } from './provider-facts.ts'
import { type Reasoning, reasoningOf } from './reasoning.ts'

/** For a model that nobody knows. If it is too much, the first overflow sets off a summary. */
const DEFAULT_CONTEXT_WINDOW = 128_000
const SMALLEST_CLAUDE_WINDOW = 200_000

export interface ModelFacts {
  readonly contextWindow: number
  readonly maxTokens?: number
  readonly reasoning?: Reasoning
  /** What an answer costs, in US dollars. */
  readonly price?: (usage: Usage) => number | undefined
  /** The user runs the server, and may load the model again with another context size. */
  readonly isSelfHosted?: boolean
  /** The server drops the start of a request that is too long, and does not say so. */
  readonly cutsInSilence?: boolean
}

const learned = new WeakMap<WorkerModel, ModelFacts>()

/** Without a request, so that opening a session waits for nobody. */
export const knownReasoning = (model: WorkerModel): Reasoning | undefined =>
  learned.has(model) ? learned.get(model)?.reasoning : reasoningOf(model)

/** For a provider that has refused to be told how to reason. */
export function forgetReasoning(model: WorkerModel): void {
  const facts = learned.get(model)
  if (facts) learned.set(model, { ...facts, reasoning: undefined })
}

/** What the settings say of a model, or else its provider, or else the catalogue. */
export async function learnFacts(settings: WorkerModel, signal: AbortSignal): Promise<ModelFacts> {
  const known = learned.get(settings)
  if (known && !known.isSelfHosted) return known
  const model = withAddress(settings)
  const listed = await lookUp(model)
  const said = await askProvider(model, listed, signal)
  signal.throwIfAborted()
  const fallback = model.model.includes('claude') ? SMALLEST_CLAUDE_WINDOW : DEFAULT_CONTEXT_WINDOW
  const size = model.contextWindow ?? said?.contextWindow ?? listed.contextWindow ?? fallback
  const facts = {
    reasoning: reasoningOf(model),
    ...listed,
    ...said,
    // No setting gives a model more room than its server has loaded it with.
    contextWindow: said?.isSelfHosted ? Math.min(size, said.contextWindow ?? size) : size,
  }
  // A server that did not answer is asked again at the next turn.
  if (said) learned.set(settings, facts)
  return facts
}
