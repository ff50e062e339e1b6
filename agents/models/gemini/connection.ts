import type { GenerateContentResponse, Part } from '@google/genai'
import type { ModelStreamEvent } from '@strands-agents/sdk'
import type { WorkerModel } from '../../../common/worker-config.ts'
import { Blocks, newCallId } from '../blocks.ts'
import type { CallOptions, Connection } from '../connection.ts'
import { BadAnswer, BROKEN_OFF, ProviderError, streamEvents, withPath } from '../http.ts'
import { budgetFor } from '../reasoning.ts'
import { requestWriter } from '../wire.ts'
import { contentsOf } from './request.ts'

/** The reasons to end an answer that need not come up a second time. */
const BY_CHANCE: Record<string, string> = {
  MALFORMED_FUNCTION_CALL: 'it wrote a tool call that cannot be read',
  UNEXPECTED_TOOL_CALL: 'it called a tool that it does not have',
  RECITATION: 'Google stopped its answer for repeating protected text',
  OTHER: 'Google stopped its answer without a reason',
}

export const geminiModelUrl = ({ baseUrl = '', model }: WorkerModel, method = ''): string =>
  withPath(baseUrl.replace(/\/v1beta\/?$/, ''), `/v1beta/${model.includes('/') ? model : `models/${model}`}${method}`)

function* readPart(
  { text, thought, functionCall: call, thoughtSignature }: Part,
  blocks: Blocks,
): Generator<ModelStreamEvent> {
  if (call)
    return yield* blocks.call(
      call.id || newCallId(),
      call.name ?? '',
      JSON.stringify(call.args ?? {}),
      thoughtSignature,
    )
  if (text) yield* blocks.write({ type: thought ? 'reasoningContentDelta' : 'textDelta', text })
  if (thoughtSignature) yield* blocks.sign(thoughtSignature)
}

function fieldsFor({ systemPrompt, toolSpecs = [], effort, facts }: CallOptions, maxOutputTokens?: number): object {
  const depth =
    effort &&
    (facts.reasoning?.byBudget ? { thinkingBudget: budgetFor(effort) } : { thinkingLevel: effort.toUpperCase() })
  const functionDeclarations = toolSpecs.map(({ name, description, inputSchema }) => ({
    name,
    description,
    parametersJsonSchema: inputSchema,
  }))
  return {
    generationConfig: { maxOutputTokens, ...(depth && { thinkingConfig: { includeThoughts: true, ...depth } }) },
    ...(systemPrompt && { systemInstruction: { parts: [{ text: systemPrompt }] } }),
    ...(toolSpecs.length > 0 && { tools: [{ functionDeclarations }] }),
  }
}

/** Google's Gemini API. Strands' own adapter takes every reason to stop but the token limit for a finished answer. */
export function geminiConnection(model: WorkerModel): Connection {
  const url = geminiModelUrl(model, ':streamGenerateContent?alt=sse')
  const write = requestWriter('contents', contentsOf)
  return async function* (messages, options) {
    const request = write(fieldsFor(options, model.maxTokens), messages)
    const blocks = new Blocks()
    let finishReason: string | undefined
    let usage: GenerateContentResponse['usageMetadata']
    yield { type: 'modelMessageStartEvent', role: 'assistant' }
    for await (const data of streamEvents(url, { 'x-goog-api-key': model.apiKey ?? '' }, request, options)) {
      const chunk = JSON.parse(data) as GenerateContentResponse & { error?: unknown }
      if (chunk.error) throw new ProviderError(chunk)
      const blocked = chunk.promptFeedback?.blockReason
      if (blocked) throw new Error(`Google refused the prompt (${blocked}).`)
      const [candidate] = chunk.candidates ?? []
      for (const part of candidate?.content?.parts ?? []) yield* readPart(part, blocks)
      finishReason = candidate?.finishReason ?? finishReason
      usage = chunk.usageMetadata ?? usage
    }
    yield* blocks.close()
    if (usage) {
      const inputTokens = usage.promptTokenCount ?? 0
      const outputTokens = (usage.candidatesTokenCount ?? 0) + (usage.thoughtsTokenCount ?? 0)
      const counts = { inputTokens, outputTokens, totalTokens: inputTokens + outputTokens }
      yield { type: 'modelMetadataEvent', usage: { ...counts, cacheReadInputTokens: usage.cachedContentTokenCount } }
    }
    if (!finishReason) throw new Error(BROKEN_OFF)
    if (BY_CHANCE[finishReason]) throw new BadAnswer(`${BY_CHANCE[finishReason]} (${finishReason})`)
    if (finishReason === 'MAX_TOKENS') yield { type: 'modelMessageStopEvent', stopReason: 'maxTokens' }
    else if (finishReason === 'STOP')
      yield { type: 'modelMessageStopEvent', stopReason: blocks.hasCalls ? 'toolUse' : 'endTurn' }
    else throw new Error(`Google stopped the answer (${finishReason}).`)
  }
}
