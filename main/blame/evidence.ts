import { basename } from 'node:path'
import type { FileDiff, ItemOf } from '../../common/transcript/index.ts'
import { trimmedLines } from './align.ts'

type Call = ItemOf<'tool'>

/** The transcript item that wrote a line. It is `certain` when the call holds the line's text. */
export interface Evidence {
  readonly item: number
  readonly certain: boolean
}

/** After one of these, a new line may be somebody else's that git, or Weft for another task, brought in. */
const BRINGS_LINES =
  /\b(git|gh|jj)\b[^\n;&|"']*\s(merge|rebase|pull|cherry-pick|revert|checkout(?! -b)|switch(?! -c)|restore|reset|stash)\b|take_task/
const CHANGES_NOTHING = new Set(['read', 'search', 'think', 'fetch', 'switch_mode'])
/** So short a text is in a command by chance. */
const TELLING_LENGTH = 8

const textOf = ({ detail, name, title }: Call): string => detail.command ?? `${name} ${title ?? ''}`

/** The lines that an edit has more of than the text which it replaced. */
function addedBy({ oldText, newText }: FileDiff): string[] {
  const old = Map.groupBy(trimmedLines(oldText ?? ''), (line) => line)
  return trimmedLines(newText).filter((line) => old.get(line)?.pop() === undefined)
}

export interface TurnFacts {
  readonly promptItem: number
  readonly calls: readonly Call[]
  /** Another session changed the file in the same folder at the same time. */
  readonly shared: boolean
}

/** The calls that can change a file without saying how: commands, other tools, and edits that show no diff. */
export const opaqueCalls = (calls: readonly Call[]): Call[] =>
  calls.filter(({ detail }) => !CHANGES_NOTHING.has(detail.kind) && !detail.diffs?.length)

/** Gives the function that tells which call wrote a line that is new in `path`. It gives nothing if that may be anyone. */
export function evidenceFor(path: string, { promptItem, calls, shared }: TurnFacts): (line: string) => Evidence | undefined {
  const name = basename(path)
  const wholeLines = new Map<string, number>()
  const fragments: { text: string; item: number }[] = []
  for (const { detail, index: item, status } of calls) {
    for (const diff of status === 'completed' ? (detail.diffs ?? []) : []) {
      if (diff.path.split(/[/\\]/).at(-1) !== name) continue
      const added = addedBy(diff)
      for (const line of added) wholeLines.set(line, item)
      // An edit can begin or end inside a line, or only take something out of one.
      const edges = [diff.newText.split('\n', 1)[0], diff.newText.slice(diff.newText.lastIndexOf('\n') + 1)]
      for (const text of diff.oldText ? edges : []) if (text?.trim()) fragments.push({ text: text.trim(), item })
    }
  }

  const opaque = opaqueCalls(calls)
  const naming = opaque.filter((call) => (textOf(call) + JSON.stringify(call.detail.locations ?? '')).includes(name))
  const mayGuess = opaque.length > 0 && !shared && !opaque.some((call) => BRINGS_LINES.test(textOf(call)))
  const likeliest = [naming, opaque].find((some) => some.length === 1)?.[0]?.index ?? promptItem

  return (line) => {
    const item =
      wholeLines.get(line) ??
      (line.length >= TELLING_LENGTH ? naming.findLast((call) => textOf(call).includes(line))?.index : undefined) ??
      fragments.findLast(({ text }) => (text.length >= TELLING_LENGTH || !shared) && /\w/.test(text) && line.includes(text))?.item
    if (item !== undefined) return { item, certain: true }
    return mayGuess ? { item: likeliest, certain: false } : undefined
  }
}
