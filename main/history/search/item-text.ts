import { Predicate } from 'effect'
import {
  type ItemBody,
  type Plan,
  type PromptBlock,
  textOf,
  type ToolBody,
  type TranscriptUpdate,
} from '../../../common/transcript/index.ts'

/** One text of an item, as it is stored. The window names the element that shows it by `key`. */
export interface Field {
  readonly key: string
  readonly text: string
  readonly format?: 'markdown' | 'terminal' | 'patch'
  /** Another field's text. A line that both have is on screen once, and counts there. */
  readonly shares?: string
}

const field = (key: string, text: string | null | undefined | false, format?: Field['format']): Field[] =>
  text ? [{ key, text, format }] : []

function attachments(blocks: readonly PromptBlock[]): Field[] {
  const nameOf = (block: PromptBlock): string[] =>
    block.type === 'resource_link'
      ? [block.uri.includes(block.name) ? block.uri : `${block.name} ${block.uri}`]
      : block.type === 'resource'
        ? [block.resource.uri]
        : []
  return field('attachments', blocks.flatMap(nameOf).join('\n'))
}

const blockFields = (blocks: readonly PromptBlock[]): Field[] => [
  ...field('text', textOf(blocks)),
  ...attachments(blocks),
]

const stringsIn = (value: unknown): string[] =>
  Predicate.isString(value) ? [value] : Predicate.isObjectOrArray(value) ? Object.values(value).flatMap(stringsIn) : []

function toolFields({ title, input, detail, output, error, content = [] }: ToolBody): Field[] {
  const { command, url, locations = [], diffs = [] } = detail
  const paths = new Set([...diffs, ...locations].map(({ path }) => path))
  const unexplained = command === undefined && diffs.length === 0 ? stringsIn(input) : []
  return [
    ...field('title', !(command && title?.includes(command)) && title),
    ...field('command', command),
    ...field('url', url),
    ...locations.flatMap(({ path }, at) => field(`place:${at}`, !diffs.some((diff) => diff.path === path) && path)),
    ...field('input', unexplained.filter((text) => text !== url && !paths.has(text)).join('\n')),
    ...diffs.flatMap(({ path, oldText, newText }, at) => [
      ...field(`file:${at}`, path),
      ...(oldText ? [{ key: `old:${at}`, text: oldText, shares: newText }] : []),
      ...field(`new:${at}`, newText),
    ]),
    ...field('output', output, 'terminal'),
    ...blockFields(content),
    ...field('error', error && !output.includes(error) && withoutTerminalCodes(error)),
  ]
}

const planFields = ({ markdown, path, entries = [] }: Plan = {}): Field[] => [
  ...field('plan-path', path),
  ...field('steps', entries.map(({ content }) => content).join('\n')),
  ...field('plan', markdown, 'markdown'),
]

function updateFields(update: TranscriptUpdate): Field[] {
  switch (update.kind) {
    case 'plan':
      return planFields(update)
    case 'notice':
      return [...field('title', update.title), ...field('description', update.description)]
    case 'compaction':
      return [...field('text', update.summary, 'markdown'), ...field('error', update.error)]
    case 'subagent':
      return [
        ...field('title', update.title),
        ...field('description', update.description),
        ...field('thoughts', update.thoughts, 'markdown'),
        ...planFields(update.plan),
        ...field('text', update.text, 'markdown'),
      ]
    case 'content':
      return blockFields([update.block])
    case 'task':
    case 'unknown':
      return []
  }
}

/** All that a person could look for in an item, in the order of the screen. */
export function fieldsOf(item: ItemBody): Field[] {
  switch (item.type) {
    case 'prompt':
      return blockFields(item.blocks)
    case 'text':
    case 'reasoning':
      return field('text', item.text, 'markdown')
    case 'tool':
      return toolFields(item)
    case 'update':
      return updateFields(item.update)
    case 'changes':
      return item.files.flatMap(({ path, from, patch }, at) => [
        ...field(`file:${at}`, from ? `${from} → ${path}` : path),
        ...field(`patch:${at}`, patch, 'patch'),
      ])
    case 'finish':
      return [
        ...field('message', item.failure?.message),
        ...field('detail', withoutTerminalCodes(item.failure?.detail ?? '')),
      ]
  }
}

// oxlint-disable-next-line no-control-regex -- a colour code would otherwise stick to the word after it
const TERMINAL_CODE = /\x1b\[[\d;?]*[A-Za-z]/g

export const withoutTerminalCodes = (text: string): string => text.replace(TERMINAL_CODE, '')

/** The lines of a patch's hunks, without their signs. */
export const patchLines = (patch: string): string =>
  (patch.slice(Math.max(0, patch.search(/^@@ /m))).match(/(?<=^|\n)[-+ ][^\n]*/g) ?? [])
    .map((line) => line.slice(1))
    .join('\n')

const SYNTAX = /\]\([^)\n]{0,2000}\)|&\w{1,30};|[*`~[\]\\]/g

/** Markdown's marks can stand inside what reads as one word or phrase, so the text is given with and without them. */
export function withAndWithoutMarks(markdown: string): string {
  const bare = markdown.replace(SYNTAX, '')
  return bare.length === markdown.length ? markdown : `${markdown}\n${bare}`
}

const MARKS = new RegExp(`(?:${SYNTAX.source})+`, 'g')
/** Anything else may be part of a word. */
const BETWEEN_WORDS = /^[\s!-/:-@[-`{-~]?$/

/** The same for words alone. Only those with a mark inside are given twice, since most of an answer has none. */
function withJoinedWords(markdown: string): string {
  const joined = [markdown]
  const isInWord = (index: number): boolean => !BETWEEN_WORDS.test(markdown.charAt(index))
  let [start, end] = [0, 0]
  const finishWord = (): unknown => joined.push(markdown.slice(start, end).replace(SYNTAX, ''))
  for (const { index, 0: marks } of markdown.matchAll(MARKS)) {
    if (!isInWord(index - 1) || !isInWord(index + marks.length)) continue
    if (index > end) {
      finishWord()
      for (start = index; isInWord(start - 1);) start--
    }
    for (end = index + marks.length; isInWord(end);) end++
  }
  finishWord()
  return joined.join('\n')
}

function roughText({ text, format }: Field): string {
  if (format === 'patch') return patchLines(text)
  return format === 'markdown' ? withJoinedWords(text) : withoutTerminalCodes(text)
}

/** Has every word that the item shows, and some more. It parses nothing, so it is cheap enough for every write. */
export const itemWords = (item: ItemBody): string => fieldsOf(item).map(roughText).join('\n').normalize()
