import { basename } from 'node:path'
import type { FileDiff, ItemOf } from '../../common/transcript/index.ts'
import { align, hashesOf, NO_MATCH, trimmedLines } from './align.ts'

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
/** A shorter line may be in a command by chance, and so proves nothing. */
const TELLING_LENGTH = 8

const textOf = ({ detail, name, title }: Call): string => detail.command ?? `${name} ${title ?? ''}`

/** An edit's new text also has the lines around the change. */
function addedBy({ oldText, newText }: FileDiff): string[] {
  const lines = trimmedLines(newText)
  const matches = align(hashesOf(trimmedLines(oldText ?? '')), hashesOf(lines))
  return lines.filter((_, at) => matches[at] === NO_MATCH)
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

/** Gives the function that tells which call wrote a line that is new in `path`. It gives nothing if the agent may not have. */
export function evidenceFor(
  path: string,
  { promptItem, calls, shared }: TurnFacts,
): (line: string) => Evidence | undefined {
  const name = basename(path)
  const wholeLines = new Map<string, number[]>()
  const fragments: { text: string; item: number }[] = []
  for (const { detail, index: item, status } of calls) {
    for (const diff of status === 'completed' ? (detail.diffs ?? []) : []) {
      if (diff.path.split(/[/\\]/).at(-1) !== name) continue
      for (const line of new Set(addedBy(diff))) wholeLines.set(line, [...(wholeLines.get(line) ?? []), item])
      // An edit can begin or end inside a line, or only take something out of one.
      const edges = [diff.newText.split('\n', 1)[0], diff.newText.slice(diff.newText.lastIndexOf('\n') + 1)]
      for (const text of diff.oldText ? edges : []) if (text?.trim()) fragments.push({ text: text.trim(), item })
    }
  }

  const opaque = opaqueCalls(calls)
  const naming = opaque.filter((call) => (textOf(call) + JSON.stringify(call.detail.locations ?? '')).includes(name))
  const mayGuess = opaque.length > 0 && !shared && !opaque.some((call) => BRINGS_LINES.test(textOf(call)))
  const likeliest = [naming, opaque].find((some) => some.length === 1)?.[0]?.index ?? promptItem

  let previous = -1
  return (line) => {
    // A line that several edits wrote, such as `}`, goes with the line before it.
    const edits = wholeLines.get(line)
    const item =
      (edits?.includes(previous) ? previous : edits?.at(-1)) ??
      (line.length >= TELLING_LENGTH ? naming.findLast((call) => textOf(call).includes(line))?.index : undefined) ??
      fragments.findLast(
        ({ text }) => (text.length >= TELLING_LENGTH || !shared) && /\w/.test(text) && line.includes(text),
      )?.item
    previous = item ?? -1
    if (item !== undefined) return { item, certain: true }
    return mayGuess ? { item: likeliest, certain: false } : undefined
  }
}
