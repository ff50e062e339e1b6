import { Option, Schema } from 'effect'
import { PromptBlock, type Usage } from '../../../common/transcript/index.ts'
import { defined, isObject, type Json, number, objects, string } from '../wire/json.ts'

const decodeBlock = Schema.decodeUnknownOption(PromptBlock)

const withoutNulls = (value: unknown): unknown =>
  isObject(value) ? Object.fromEntries(Object.entries(value).filter(([, field]) => field !== null)) : value

/** Undefined for content that the transcript has no shape for. */
export function blockOf(content: Json): PromptBlock | undefined {
  return Option.getOrUndefined(decodeBlock(withoutNulls({ ...content, resource: withoutNulls(content.resource) })))
}

export const textIn = (blocks: unknown): string =>
  objects(blocks)
    .map((block) => string(block.text) ?? '')
    .join('')

export function usageOf(usage: unknown): Usage | undefined {
  if (!isObject(usage)) return undefined
  return defined({
    inputTokens: number(usage.inputTokens),
    outputTokens: number(usage.outputTokens),
    totalTokens: number(usage.totalTokens),
    reasoningTokens: number(usage.thoughtTokens),
    cachedInputTokens: number(usage.cachedReadTokens),
  })
}

/** `usage` with `factor` times `other` added to each of its counts. */
export const addUsage = (usage: Usage, other: Usage | undefined, factor = 1): Usage =>
  Object.fromEntries(
    Object.entries(usage).map(([name, count]) => [name, count + factor * (other?.[name as keyof Usage] ?? 0)]),
  )
