import { Predicate } from 'effect'
import type { ItemBody, Plan, PromptBlock, ToolBody, TranscriptUpdate } from '../../../common/transcript/index.ts'

type Texts = readonly (string | null | undefined)[]

function blockTexts(block: PromptBlock): Texts {
  if (block.type === 'text') return [block.text]
  if (block.type === 'resource_link') return [block.name, block.uri]
  return block.type === 'resource' ? [block.resource.uri] : []
}

const stringsIn = (value: unknown): string[] =>
  Predicate.isString(value) ? [value] : Predicate.isObjectOrArray(value) ? Object.values(value).flatMap(stringsIn) : []

function toolTexts({ title, input, detail, output, error, content = [] }: ToolBody): Texts {
  const { command, url, locations = [], diffs = [] } = detail
  return [
    title,
    command,
    url,
    ...locations.map(({ path }) => path),
    ...diffs.flatMap(({ path, oldText, newText }) => [path, oldText, newText]),
    ...(command === undefined && diffs.length === 0 ? stringsIn(input) : []),
    output,
    error,
    ...content.flatMap(blockTexts),
  ]
}

const planTexts = ({ markdown, path, entries = [] }: Plan = {}): Texts => [
  markdown,
  path,
  ...entries.map(({ content }) => content),
]

function updateTexts(update: TranscriptUpdate): Texts {
  switch (update.kind) {
    case 'plan':
      return planTexts(update)
    case 'notice':
      return [update.title, update.description]
    case 'compaction':
      return [update.summary, update.error]
    case 'subagent':
      return [update.title, update.description, update.thoughts, ...planTexts(update.plan), update.text]
    case 'content':
      return blockTexts(update.block)
    case 'unknown':
      return []
  }
}

function texts(item: ItemBody): Texts {
  switch (item.type) {
    case 'prompt':
      return item.blocks.flatMap(blockTexts)
    case 'text':
    case 'reasoning':
      return [item.text]
    case 'tool':
      return toolTexts(item)
    case 'update':
      return updateTexts(item.update)
    case 'changes':
      return item.files.flatMap(({ path, from }) => [path, from])
    case 'finish':
      return [item.failure?.message, item.failure?.detail]
  }
}

// oxlint-disable-next-line no-control-regex -- a colour code would otherwise stick to the word after it
const TERMINAL_CODE = /\x1b\[[\d;?]*[A-Za-z]/g

export const withoutTerminalCodes = (text: string): string => text.replace(TERMINAL_CODE, '')

export const rawItemText = (item: ItemBody): string => [...new Set(texts(item).filter(Boolean))].join('\n')

export const readable = (raw: string): string => withoutTerminalCodes(raw).normalize()

/** All that a person could look for in an item. */
export const itemText = (item: ItemBody): string => readable(rawItemText(item))
