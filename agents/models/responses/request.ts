import type { ContentBlock, Message, ToolResultContent } from '@strands-agents/sdk'
import type {
  EasyInputMessage,
  ResponseInputContent,
  ResponseInputItem,
  ResponseReasoningItem,
} from 'openai/resources/responses/responses'
import { dataUrl, mediaOf, resultText } from '../wire.ts'

/** What OpenAI wants back, as the signature of a reasoning block: a reasoning item, or the phase of the text before it. */
export type Echo = ResponseReasoningItem | { type: 'phase'; phase: EasyInputMessage['phase'] }

function partsOf(block: ContentBlock | ToolResultContent): ResponseInputContent[] {
  if (block.type === 'textBlock') return [{ type: 'input_text', text: block.text }]
  const media = mediaOf(block)
  if (!media) return []
  return media.name
    ? [{ type: 'input_file', filename: media.name, file_data: dataUrl(media) }]
    : [{ type: 'input_image', detail: 'auto', image_url: dataUrl(media) }]
}

function fromUser({ content }: Message): ResponseInputItem[] {
  const results = content
    .filter((block) => block.type === 'toolResultBlock')
    .map((result): ResponseInputItem => {
      const text = resultText(result)
      const media = result.content.flatMap(partsOf).filter(({ type }) => type !== 'input_text')
      const output = media.length > 0 ? [{ type: 'input_text' as const, text }, ...media] : text
      return { type: 'function_call_output', call_id: result.toolUseId, output }
    })
  const parts = content.flatMap(partsOf)
  return parts.length > 0 ? [...results, { role: 'user', content: parts }] : results
}

function fromAssistant({ content }: Message): ResponseInputItem[] {
  const items: ResponseInputItem[] = []
  let lastText: EasyInputMessage | undefined
  for (const block of content) {
    if (block.type === 'textBlock') items.push((lastText = { role: 'assistant', content: block.text }))
    else if (block.type === 'toolUseBlock')
      items.push({
        type: 'function_call',
        call_id: block.toolUseId,
        name: block.name,
        arguments: JSON.stringify(block.input),
      })
    else if (block.type === 'reasoningBlock' && block.signature) {
      const echo = JSON.parse(block.signature) as Echo
      if (echo.type === 'reasoning') items.push(echo)
      else if (lastText) lastText.phase ??= echo.phase
    }
  }
  return items
}

export const inputItems = (message: Message): ResponseInputItem[] =>
  message.role === 'user' ? fromUser(message) : fromAssistant(message)
