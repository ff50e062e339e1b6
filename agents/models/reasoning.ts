import type { WorkerModel } from '../../common/worker-config.ts'

/** How a model can be asked to reason. */
export interface Reasoning {
  /** From the least to the most. */
  readonly efforts: readonly string[]
  readonly initial: string
  /** The API takes a number of tokens, and not the effort's name. */
  readonly byBudget?: boolean
}

export const OFF = 'off'
export const USUAL: Reasoning = { efforts: ['low', 'medium', 'high'], initial: 'medium' }

const BUDGETS: Record<string, number> = { low: 2048, medium: 8192, high: 16_000 }

export const budgetFor = (effort: string): number => BUDGETS[effort] ?? 0

export const CLAUDE_ADAPTIVE: Reasoning = { ...USUAL, initial: 'high' }
export const CLAUDE_BY_BUDGET: Reasoning = { efforts: [OFF, ...USUAL.efforts], initial: 'medium', byBudget: true }

function ofClaude(id: string): Reasoning | undefined {
  if (/claude-(instant|v?2|3(?!-7))/.test(id)) return undefined
  // Adaptive thinking came with 4.6. A bare 4 is followed by a date, if by anything.
  return /claude-(3-7|[a-z]+-4(-[0-5](?!\d)|-\d{8}|$|@))/.test(id) ? CLAUDE_BY_BUDGET : CLAUDE_ADAPTIVE
}

/**
 * What a model's id tells, for use until its provider has been asked and where the provider does not say. Only the old
 * generations are named, so a new model needs no change here.
 */
export function reasoningOf({ provider, model: id }: WorkerModel): Reasoning | undefined {
  if ((provider === 'anthropic' || provider === 'bedrock') && id.includes('claude')) return ofClaude(id)
  if (provider === 'openai' && /^(gpt-(?![34]|oss)|o\d|codex)/.test(id) && !id.includes('chat'))
    return /^(gpt-5(?!\.[2-9])|o\d|codex)/.test(id) ? USUAL : { ...USUAL, efforts: [...USUAL.efforts, 'xhigh'] }
  if (provider === 'google' && /gemini-(?!1\.|2\.0)/.test(id)) return { ...USUAL, byBudget: id.includes('gemini-2.5') }
  return undefined
}
