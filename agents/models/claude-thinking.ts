import type { JSONValue, Message } from '@strands-agents/sdk'
import type { CallOptions } from './connection.ts'
import { budgetFor } from './reasoning.ts'

/** Every current Claude model can write this much in one answer. */
export const CLAUDE_MAX_TOKENS = 32_000
const MIN_BUDGET = 1024

/** With a budget, a run of tool calls must have begun with thinking, and a summary may have taken that away. */
function canThinkNow(messages: Message[]): boolean {
  const prompt = messages.findLastIndex(
    ({ role, content }) => role === 'user' && content.every(({ type }) => type !== 'toolResultBlock'),
  )
  return (messages[prompt + 1]?.content[0]?.type ?? 'reasoningBlock') === 'reasoningBlock'
}

/** The fields of a request that have Claude think, at Anthropic and on Bedrock. */
export function thinkingFields(
  messages: Message[],
  { effort, facts }: CallOptions,
  maxTokens: number,
): Record<string, JSONValue> {
  if (!effort) return {}
  // The newer models would otherwise send their thinking without its text.
  if (!facts.reasoning?.byBudget)
    return { thinking: { type: 'adaptive', display: 'summarized' }, output_config: { effort } }
  const budget_tokens = Math.min(budgetFor(effort), Math.floor(maxTokens / 2))
  return budget_tokens >= MIN_BUDGET && canThinkNow(messages) ? { thinking: { type: 'enabled', budget_tokens } } : {}
}
