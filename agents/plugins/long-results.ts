import { type AfterToolCallEvent, TextBlock, ToolResultBlock, type ToolResultContent } from '@strands-agents/sdk'
import { cut, RESULT_LIMIT } from '../tools/index.ts'

const textOf = (block: ToolResultContent): string =>
  block.type === 'textBlock' ? block.text : block.type === 'jsonBlock' ? JSON.stringify(block.json) : ''

/** A hook for the tools that set themselves no limit, which are those of MCP servers. */
export function cutLongResult(event: AfterToolCallEvent): void {
  const { toolUseId, status, content } = event.result
  const text = content.map(textOf).join('\n')
  // The bundled tools go a little over the limit with their own notes.
  if (text.length <= RESULT_LIMIT * 1.5) return
  const media = content.filter((block) => !textOf(block))
  event.result = new ToolResultBlock({
    toolUseId,
    status,
    content: [new TextBlock(cut(text, 'Ask for less.')), ...media],
  })
}
