import type {
  Base64ImageSource,
  ContentBlockParam,
  DocumentBlockParam,
  ImageBlockParam,
  MessageParam,
  TextBlockParam,
} from '@anthropic-ai/sdk/resources/messages'
import type { ContentBlock, Message, ToolResultContent } from '@strands-agents/sdk'
import { mediaOf, textIn } from '../wire.ts'

/** Thinking that Anthropic has redacted is kept as a signature that starts with this. */
export const REDACTED = 'redacted:'

export const CACHE_MARK = { cache_control: { type: 'ephemeral' } } as const

/** Another provider's id may have characters that Anthropic refuses. */
const validId = (id: string): string => id.replace(/[^\w-]/g, '_')

function plainBlocks(
  block: ContentBlock | ToolResultContent,
): (TextBlockParam | ImageBlockParam | DocumentBlockParam)[] {
  const text = textIn([block])
  if (text.trim()) return [{ type: 'text', text }]
  const { mimeType, base64: data = '', name } = mediaOf(block) ?? {}
  if (name) return [{ type: 'document', title: name, source: { type: 'base64', media_type: 'application/pdf', data } }]
  const media_type = mimeType as Base64ImageSource['media_type']
  return mimeType ? [{ type: 'image', source: { type: 'base64', media_type, data } }] : []
}

function blocksOf(block: ContentBlock): ContentBlockParam[] {
  if (block.type === 'toolUseBlock')
    return [{ type: 'tool_use', id: validId(block.toolUseId), name: block.name, input: block.input }]
  if (block.type === 'toolResultBlock') {
    const parts = block.content.flatMap(plainBlocks)
    const content = parts.every(({ type }) => type === 'text') ? textIn(block.content) : parts
    return [{ type: 'tool_result', tool_use_id: validId(block.toolUseId), content, is_error: block.status === 'error' }]
  }
  if (block.type !== 'reasoningBlock') return plainBlocks(block)
  const { signature, text: thinking = '' } = block
  if (signature?.startsWith(REDACTED)) return [{ type: 'redacted_thinking', data: signature.slice(REDACTED.length) }]
  return signature ? [{ type: 'thinking', thinking, signature }] : []
}

export const messageOf = ({ role, content }: Message): MessageParam & { content: ContentBlockParam[] } => ({
  role,
  content: content.flatMap(blocksOf),
})

/** Has Anthropic cache the conversation up to the end of a message of the user's. */
export function markedForCache(message: Message): MessageParam {
  const formatted = messageOf(message)
  if (message.role === 'user') Object.assign(formatted.content.at(-1) ?? {}, CACHE_MARK)
  return formatted
}
