import type { Usage } from '@strands-agents/sdk'

/** Some providers count cached tokens in `inputTokens`, and others beside it. The total tells which. */
export function promptTokens({ inputTokens, outputTokens, totalTokens, ...cache }: Usage): number {
  const cached = (cache.cacheReadInputTokens ?? 0) + (cache.cacheWriteInputTokens ?? 0)
  return inputTokens + outputTokens === totalTokens && cached <= inputTokens ? inputTokens : inputTokens + cached
}

export interface TurnUsage {
  inputTokens: number
  outputTokens: number
  totalTokens: number
  cachedReadTokens: number
}

export function addUsage(total: TurnUsage | undefined, usage: Usage): TurnUsage {
  const inputTokens = (total?.inputTokens ?? 0) + promptTokens(usage)
  const outputTokens = (total?.outputTokens ?? 0) + usage.outputTokens
  const cachedReadTokens = (total?.cachedReadTokens ?? 0) + (usage.cacheReadInputTokens ?? 0)
  return { inputTokens, outputTokens, totalTokens: inputTokens + outputTokens, cachedReadTokens }
}
