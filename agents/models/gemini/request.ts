import type { Content, Part } from '@google/genai'
import type { ContentBlock, Message, ToolResultContent } from '@strands-agents/sdk'
import { mediaOf, textIn } from '../wire.ts'

/** What Google's docs say to send for a call that Gemini did not sign, such as another model's. */
const UNSIGNED = 'skip_thought_signature_validator'

function mediaParts(block: ContentBlock | ToolResultContent): Part[] {
  const media = mediaOf(block)
  return media ? [{ inlineData: { mimeType: media.mimeType, data: media.base64 } }] : []
}

function fromUser({ content }: Message, previous: Message | undefined): Part[] {
  const calls = previous?.content.filter((block) => block.type === 'toolUseBlock') ?? []
  const results = content.filter((block) => block.type === 'toolResultBlock')
  return [
    ...results.map(({ toolUseId: id, status, content }): Part => {
      const name = calls.find(({ toolUseId }) => toolUseId === id)?.name
      return {
        functionResponse: { id, name, response: { [status === 'error' ? 'error' : 'output']: textIn(content) } },
      }
    }),
    // Only the newer models take media inside a result.
    ...results.flatMap((result) => result.content.flatMap(mediaParts)),
    ...content.flatMap((block) => (block.type === 'textBlock' ? [{ text: block.text }] : mediaParts(block))),
  ]
}

function fromModel({ content }: Message): Part[] {
  const parts: Part[] = []
  for (const block of content) {
    const last = parts.at(-1)
    if (block.type === 'textBlock') parts.push({ text: block.text })
    else if (block.type === 'reasoningBlock' && block.signature && last) last.thoughtSignature ??= block.signature
    else if (block.type === 'toolUseBlock') {
      const functionCall = { id: block.toolUseId, name: block.name, args: block.input as Record<string, unknown> }
      const isFirst = parts.every((part) => !part.functionCall)
      parts.push({ functionCall, thoughtSignature: block.reasoningSignature ?? (isFirst ? UNSIGNED : undefined) })
    }
  }
  return parts
}

export const contentsOf = (message: Message, previous: Message | undefined): Content[] => [
  message.role === 'user'
    ? { role: 'user', parts: fromUser(message, previous) }
    : { role: 'model', parts: fromModel(message) },
]
