import type { ContentBlock, Message, ToolResultContent } from '@strands-agents/sdk'
import type { ChatCompletionContentPart, ChatCompletionMessageParam } from 'openai/resources/chat/completions'
import { dataUrl, mediaOf, resultText, textIn } from '../wire.ts'
import { echoIn } from './echo.ts'

/** Mistral, and many chat templates, refuse a user's message straight after a tool's. */
const BETWEEN_ROLES = 'I have the results.'

function partsOf(block: ContentBlock | ToolResultContent): ChatCompletionContentPart[] {
  if (block.type === 'textBlock') return [{ type: 'text', text: block.text }]
  const media = mediaOf(block)
  if (!media) return []
  return media.name
    ? [{ type: 'file', file: { filename: media.name, file_data: dataUrl(media) } }]
    : [{ type: 'image_url', image_url: { url: dataUrl(media) } }]
}

function fromUser({ content }: Message, always: object): ChatCompletionMessageParam[] {
  const results = content.filter((block) => block.type === 'toolResultBlock')
  const messages = results.map((result): ChatCompletionMessageParam => ({
    role: 'tool',
    tool_call_id: result.toolUseId,
    content: resultText(result),
  }))
  // A tool message can hold nothing but text.
  const media = results.flatMap((result) => result.content.flatMap(partsOf)).filter((part) => part.type !== 'text')
  const parts = [...media, ...content.flatMap(partsOf)]
  if (parts.length === 0) return messages
  if (results.length > 0) messages.push({ role: 'assistant', content: BETWEEN_ROLES, ...always })
  // Some servers take only a string.
  return [...messages, { role: 'user', content: parts.every((part) => part.type === 'text') ? textIn(content) : parts }]
}

function fromAssistant({ content }: Message, always: object): ChatCompletionMessageParam[] {
  const { field, reasoning_details = [], extras = [] } = echoIn(content)
  const tool_calls = content
    .filter((block) => block.type === 'toolUseBlock')
    .map(({ toolUseId: id, name, input }, index) => ({
      id,
      type: 'function' as const,
      function: { name, arguments: JSON.stringify(input) },
      extra_content: extras[index] ?? undefined,
    }))
  const reasoning = content.map((block) => (block.type === 'reasoningBlock' ? (block.text ?? '') : '')).join('')
  return [
    {
      role: 'assistant',
      content: textIn(content),
      ...always,
      ...(tool_calls.length > 0 && { tool_calls }),
      ...(reasoning_details.length > 0 && { reasoning_details }),
      ...(field && { [field]: reasoning }),
    },
  ]
}

/** `always` holds the fields that this server wants in every message of the assistant's. */
export const chatMessages = (message: Message, always: object): ChatCompletionMessageParam[] =>
  message.role === 'user' ? fromUser(message, always) : fromAssistant(message, always)
