import { crc32 } from 'node:zlib'
import { type ContentBlock, Message, type StreamOptions, TextBlock, ToolUseBlock } from '@strands-agents/sdk'
import type { WorkerModel } from '../../common/worker-config.ts'

/** Recorded in each answer: which model and account wrote it, and after which request. */
export type Provenance = { readonly author: number; readonly after: number }

const stripped = new WeakMap<Message, Message>()

const isReasoning = ({ type }: ContentBlock): boolean => type === 'reasoningBlock'

const unsigned = (block: ContentBlock): ContentBlock =>
  block.type === 'toolUseBlock'
    ? new ToolUseBlock({ toolUseId: block.toolUseId, name: block.name, input: block.input })
    : block

function withoutReasoning(message: Message): Message {
  let result = stripped.get(message)
  if (result) return result
  const content = message.content.filter((block) => !isReasoning(block)).map(unsigned)
  result = new Message({ role: message.role, content: content.length > 0 ? content : [new TextBlock('[No answer.]')] })
  stripped.set(message, result)
  return result
}

/**
 * A model gets its own reasoning back in every later request, as DeepSeek demands and the others advise, and never
 * another's. Claude's is good only while all that came before it is unchanged, which a summary or a new tool undoes.
 */
export function fitReasoning(
  messages: Message[],
  { systemPrompt, toolSpecs }: StreamOptions,
  { provider, baseUrl, model, apiKey }: WorkerModel,
): { messages: Message[]; provenance: Provenance } {
  const author = crc32(JSON.stringify([provider, baseUrl, model, apiKey]))
  const isBound = provider === 'anthropic' || provider === 'bedrock' || model.includes('claude')
  let after = isBound ? crc32(JSON.stringify([systemPrompt, toolSpecs])) : 0
  const fitted = messages.map((message) => {
    const recorded = message.metadata?.custom
    const isGood = recorded?.author === author && recorded.after === after && !message.content.every(isReasoning)
    if (isBound) after = crc32(message.trackingId, after)
    return message.role === 'user' || isGood ? message : withoutReasoning(message)
  })
  return { messages: fitted, provenance: { author, after } }
}
