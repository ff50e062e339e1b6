import { createPatch, OMIT_HEADERS } from 'diff'
import { oneLine } from '../../../common/one-line.ts'
import type { SessionRecord } from '../../../common/sessions.ts'
import {
  type FileDiff,
  type ItemBody,
  type Plan,
  type PromptBlock,
  shownPriorities,
  type ToolBody,
  type TranscriptUpdate,
} from '../../../common/transcript/index.ts'
import { withoutTerminalCodes } from '../search/item-text.ts'

export type Block =
  /** `markdown` is an agent's own; `plain` is shown exactly as it is. */
  | { readonly type: 'markdown' | 'plain'; readonly text: string }
  | { readonly type: 'code'; readonly text: string; readonly language: 'sh' | 'diff' | 'json' | 'text' }
  | { readonly type: 'list'; readonly lines: readonly string[] }
  | { readonly type: 'image' | 'audio'; readonly mimeType: string; readonly data: string }

/** An item as a document shows it, whatever the document's format. */
export interface Passage {
  readonly role: 'prompt' | 'answer' | 'reasoning' | 'detail' | 'note'
  readonly label?: string
  readonly blocks: readonly Block[]
}

/** Past this many changed lines, working out the shortest diff takes too long. */
const MOST_EDITS = 1000

const plain = (text: string | undefined): Block[] => (text ? [{ type: 'plain', text }] : [])
const markdown = (text: string | undefined): Block[] => (text ? [{ type: 'markdown', text }] : [])
const code = (text: string | undefined, language: Extract<Block, { type: 'code' }>['language']): Block[] =>
  text ? [{ type: 'code', text: withoutTerminalCodes(text).replace(/\n$/, ''), language }] : []

function contentBlocks(block: PromptBlock): Block[] {
  if (block.type === 'text') return plain(block.text)
  if (block.type === 'image' || block.type === 'audio') return [block]
  return plain(`Attached: ${block.type === 'resource' ? block.resource.uri : block.uri}`)
}

function patchOf({ path, oldText, newText }: FileDiff): string {
  const signed = (sign: string, text: string): string =>
    text ? `${text.replace(/\n$/, '').replace(/^/gm, sign)}\n` : ''
  const hunks = createPatch(path, oldText ?? '', newText, '', '', {
    maxEditLength: MOST_EDITS,
    headerOptions: OMIT_HEADERS,
  })
  const body =
    hunks?.replaceAll('\\ No newline at end of file\n', '') ?? signed('-', oldText ?? '') + signed('+', newText)
  return `--- ${oldText === null ? '/dev/null' : path}\n+++ ${path}\n${body}`
}

function toolPassage({ name, title, input, detail, status, exitCode, approval, ...result }: ToolBody): Passage {
  const { command, diffs = [] } = detail
  const outcome = approval?.state === 'rejected' ? 'rejected' : exitCode ? `exit ${exitCode}` : status
  const inputTellsMore = command === undefined && diffs.length === 0 && input != null && Object.keys(input).length > 0
  return {
    role: 'detail',
    label: `${title ?? oneLine(command ?? name)}${outcome === 'completed' ? '' : ` (${outcome})`}`,
    blocks: [
      ...code(command, 'sh'),
      ...code(inputTellsMore ? JSON.stringify(input, null, 2) : undefined, 'json'),
      ...diffs.flatMap((diff) => code(patchOf(diff), 'diff')),
      ...code(result.output, 'text'),
      ...(result.content ?? []).flatMap(contentBlocks),
      ...code(result.error === result.output ? undefined : result.error, 'text'),
      ...plain(approval && approval.state !== 'allowed' ? approval.reason : undefined),
    ],
  }
}

function planBlocks({ entries = [], markdown: text, path }: Plan): Block[] {
  const priorities = shownPriorities(entries)
  const lines = entries.map(
    ({ content, status }, at) =>
      `${status === 'completed' ? '☑' : '☐'} ${content}${priorities[at] ? ` (${priorities[at]})` : ''}`,
  )
  return [{ type: 'list', lines }, ...plain(path && `In ${path}`), ...markdown(text)]
}

function updatePassage(update: TranscriptUpdate): Passage {
  switch (update.kind) {
    case 'plan':
      return { role: 'note', label: 'Plan', blocks: planBlocks(update) }
    case 'notice':
      return { role: 'note', label: update.title, blocks: plain(update.description) }
    case 'compaction':
      return {
        role: 'detail',
        label: 'Context compacted',
        blocks: [...markdown(update.summary), ...plain(update.error)],
      }
    case 'subagent':
      return {
        role: 'detail',
        label: `Sub-agent: ${update.title ?? update.id}`,
        blocks: [
          ...plain(update.description),
          ...markdown(update.thoughts?.trim().replace(/^/gm, '> ')),
          ...(update.plan && !update.plan.removed ? planBlocks(update.plan) : []),
          ...markdown(update.text),
        ],
      }
    case 'content':
      return { role: 'answer', blocks: contentBlocks(update.block) }
    case 'task':
      return { role: 'note', label: 'Started a task', blocks: plain(`Its session is ${update.sessionId}.`) }
    case 'unknown':
      return {
        role: 'detail',
        label: `Unknown update: ${update.name}`,
        blocks: code(JSON.stringify(update.value, null, 2), 'json'),
      }
  }
}

export function passageOf(item: ItemBody): Passage | undefined {
  switch (item.type) {
    case 'prompt':
      return { role: 'prompt', label: item.automatic ? 'Weft' : 'User', blocks: item.blocks.flatMap(contentBlocks) }
    case 'text':
      return { role: 'answer', blocks: markdown(item.text) }
    case 'reasoning':
      return { role: 'reasoning', label: 'Reasoning', blocks: markdown(item.text) }
    case 'tool':
      return toolPassage(item)
    case 'update':
      return updatePassage(item.update)
    case 'changes': {
      const lines = item.files.map(({ path, status, added, removed }) => `${path} (${status}, +${added} −${removed})`)
      return {
        role: 'detail',
        label: 'Files changed',
        blocks: [{ type: 'list', lines }, ...item.files.flatMap(({ patch }) => code(patch, 'diff'))],
      }
    }
    case 'finish':
      if (item.reason === 'end_turn') return undefined
      return {
        role: 'note',
        label: `Turn ended: ${item.reason.replaceAll('_', ' ')}`,
        blocks: [...plain(item.failure?.message), ...code(item.failure?.detail, 'text')],
      }
  }
}

export const titleOf = ({ title }: SessionRecord): string => title || 'Untitled session'

export const bylineOf = ({ agent, project, createdAt }: SessionRecord): string =>
  `${agent} in ${project}, ${new Date(createdAt).toISOString().slice(0, 16).replace('T', ' ')} UTC`
