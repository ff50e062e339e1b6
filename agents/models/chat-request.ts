import type { ContentBlock, Message, StreamOptions, ToolResultBlock, ToolResultContent } from '@strands-agents/sdk'
import type {
  ChatCompletionContentPart,
  ChatCompletionMessageParam,
  ChatCompletionTool,
} from 'openai/resources/chat/completions'
import { echoIn } from './chat-echo.ts'

const dataUrl = (type: string, bytes: Uint8Array): string =>
  `data:${type};base64,${Buffer.from(bytes).toString('base64')}`

function partsOf(block: ContentBlock | ToolResultContent): ChatCompletionContentPart[] {
  if (block.type === 'textBlock') return [{ type: 'text', text: block.text }]
  if (block.type === 'jsonBlock') return [{ type: 'text', text: JSON.stringify(block.json) }]
  if (block.type === 'imageBlock' && block.source.type === 'imageSourceBytes') {
    return [{ type: 'image_url', image_url: { url: dataUrl(`image/${block.format}`, block.source.bytes) } }]
  }
  if (block.type === 'documentBlock' && block.source.type === 'documentSourceBytes') {
    return [
      {
        type: 'file',
        file: { filename: block.name, file_data: dataUrl(`application/${block.format}`, block.source.bytes) },
      },
    ]
  }
  return []
}

const textOf = (parts: ChatCompletionContentPart[]): string =>
  parts.flatMap((part) => (part.type === 'text' ? [part.text] : [])).join('\n')

function fromResult({ toolUseId, status, content }: ToolResultBlock): ChatCompletionMessageParam {
  const text = textOf(content.flatMap(partsOf)) || 'The result is in the next message.'
  return {
    role: 'tool',
    tool_call_id: toolUseId,
    content: status === 'error' ? text.replace(/^(Error: )?/, 'Error: ') : text,
  }
}

function fromUser({ content }: Message): ChatCompletionMessageParam[] {
  const results = content.filter((block) => block.type === 'toolResultBlock')
  // A tool message can hold nothing but text.
  const media = results.flatMap((result) => result.content.flatMap(partsOf)).filter((part) => part.type !== 'text')
  const parts = [...media, ...content.flatMap(partsOf)]
  const messages = results.map(fromResult)
  // Some servers take only a string.
  if (parts.length > 0)
    messages.push({ role: 'user', content: parts.every((part) => part.type === 'text') ? textOf(parts) : parts })
  return messages
}

function fromAssistant({ content }: Message, reasoningField: string | undefined): ChatCompletionMessageParam[] {
  const { reasoning_details = [], extras = [] } = echoIn(content)
  const tool_calls = content
    .filter((block) => block.type === 'toolUseBlock')
    .map(({ toolUseId: id, name, input }, index) => ({
      id,
      type: 'function' as const,
      function: { name, arguments: JSON.stringify(input) },
      extra_content: extras[index] ?? undefined,
    }))
  const reasoning = content.map((block) => (block.type === 'reasoningBlock' ? block.text : '')).join('')
  return [
    {
      role: 'assistant',
      content: textOf(content.flatMap(partsOf)),
      ...(tool_calls.length > 0 && { tool_calls }),
      ...(reasoning_details.length > 0 && { reasoning_details }),
      ...(reasoning && reasoningField && { [reasoningField]: reasoning }),
    },
  ]
}

/** `reasoningField` is where this server has put its reasoning, and so where it expects to get it back. */
export function chatRequest(
  messages: Message[],
  { systemPrompt, toolSpecs = [] }: StreamOptions,
  reasoningField: string | undefined,
): { messages: ChatCompletionMessageParam[]; tools?: ChatCompletionTool[] } {
  const system: ChatCompletionMessageParam[] =
    typeof systemPrompt === 'string' ? [{ role: 'system', content: systemPrompt }] : []
  const tools = toolSpecs.map(({ name, description, inputSchema }) => ({
    type: 'function' as const,
    function: { name, description, parameters: inputSchema as Record<string, unknown> },
  }))
  return {
    messages: [
      ...system,
      ...messages.flatMap((message) =>
        message.role === 'user' ? fromUser(message) : fromAssistant(message, reasoningField),
      ),
    ],
    ...(tools.length > 0 && { tools }),
  }
}
