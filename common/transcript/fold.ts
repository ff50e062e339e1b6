import type { ItemBody, ToolBody, TranscriptItem } from './items.ts'
import type { Entry, Part } from './parts.ts'

type ToolPart = Extract<Part, { toolCallId: string }>

function foldTool(tool: ToolBody, part: ToolPart, at: number): ToolBody {
  switch (part.type) {
    case 'tool-input-start':
      return { ...tool, name: part.toolName, title: part.title }
    case 'tool-input-available':
      return {
        ...tool,
        name: part.toolName,
        title: part.title,
        input: part.input,
        detail: part.detail,
        ...(part.queued ? { queued: true } : tool.queued && { queued: false, startedAt: at }),
      }
    case 'tool-output-delta':
      return { ...tool, output: tool.output + part.delta }
    case 'tool-output-partial':
      return { ...tool, output: part.output, outputOmitted: undefined }
    case 'approval':
      return {
        ...tool,
        approval: part.approval,
        ...(part.approval.state === 'allowed' && tool.approval?.state === 'waiting' && { startedAt: at }),
      }
    case 'tool-output-available':
    case 'tool-output-error':
      return {
        ...tool,
        ...(part.output !== undefined && { output: part.output, outputOmitted: undefined }),
        ...(part.type === 'tool-output-error'
          ? { status: part.cancelled ? 'cancelled' : 'failed', error: part.errorText }
          : { status: 'completed', error: undefined }),
        content: part.content ?? tool.content,
        exitCode: part.exitCode ?? tool.exitCode,
      }
  }
}

const newTool = (toolCallId: string): ToolBody => ({
  type: 'tool',
  toolCallId,
  name: 'tool',
  detail: { kind: 'other' },
  status: 'running',
  output: '',
})

function foldBody(body: ItemBody | undefined, part: Part, at: number): ItemBody {
  const text = body && 'text' in body ? body.text : ''
  switch (part.type) {
    case 'text-start':
    case 'text-end':
      return { type: 'text', text, done: part.type === 'text-end' }
    case 'text-delta':
      return { type: 'text', text: text + part.delta, done: false }
    case 'reasoning-start':
    case 'reasoning-end':
      return { type: 'reasoning', text, done: part.type === 'reasoning-end' }
    case 'reasoning-delta':
      return { type: 'reasoning', text: text + part.delta, done: false }
    case 'update':
      return { type: 'update', update: { ...(body?.type === 'update' && body.update), ...part.update } }
    case 'finish':
      return { type: 'finish', reason: part.finishReason, usage: part.usage, failure: part.failure }
    case 'prompt':
    case 'changes':
      return part
    default:
      return foldTool(body?.type === 'tool' ? body : newTool(part.toolCallId), part, at)
  }
}

/**
 * The one fold: an item after one more of its entries. An item depends on its own entries alone, so any page of a
 * transcript, at any moment, can be folded without the rest.
 */
export function fold(item: TranscriptItem | undefined, { seq, at, item: index, part }: Entry): TranscriptItem {
  return { ...foldBody(item, part, at), index, seq: item?.seq ?? seq, at: item?.at ?? at, lastSeq: seq, lastAt: at }
}

/** The items that `entries` make, in transcript order. Each item's entries must come in their own order. */
export function foldAll(entries: Iterable<Entry>): TranscriptItem[] {
  const items = new Map<number, TranscriptItem>()
  for (const entry of entries) items.set(entry.item, fold(items.get(entry.item), entry))
  return [...items.values()].sort((a, b) => a.index - b.index)
}
