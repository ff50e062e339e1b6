import { Option, Schema } from 'effect'
import { PromptBlock, type Usage } from '../../../common/transcript/index.ts'
import { defined, isObject, type Json, number, object, objects, string, strings } from '../wire/json.ts'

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

/** The text in a call's raw output, in the shapes that tools commonly give it. */
export function rawText(rawOutput: unknown): string | undefined {
  const { output, stdout, stderr } = object(rawOutput)
  const streams = strings([stdout, stderr])
  return string(rawOutput) ?? string(output) ?? (streams.length > 0 ? streams.join('') : undefined)
}

/** Raw output of any other shape, unless it is just an exit status. */
export function rawJson(rawOutput: unknown): string | undefined {
  const bare = isObject(rawOutput) && Object.keys(rawOutput).every((key) => key === 'exitCode' || key === 'exit_code')
  return rawOutput == null || bare ? undefined : JSON.stringify(rawOutput, undefined, 2)
}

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
