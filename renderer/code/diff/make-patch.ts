import { diffArrays } from 'diff'
import { linesOf } from '../pieces/line-cutter.ts'

/** `oldText` is null for a new file. */
export interface Texts {
  readonly oldText: string | null
  readonly newText: string
  /** Keeps every unchanged line, instead of the three on each side of a change. */
  readonly whole?: boolean
}

/** If comparing takes longer than this, the whole old text is shown as replaced by the new one. */
const patienceMs = 2000

/** The indexes of the lines that stay, in pairs. Lines found on one side only are set aside, which makes rewrites quick. */
function keptLines(before: string[], after: string[]): [number, number][] {
  const shared = (lines: string[], others: Set<string>): number[] =>
    lines.flatMap((line, at) => (others.has(line) ? at : []))
  const [left, right] = [shared(before, new Set(after)), shared(after, new Set(before))]
  const changes = diffArrays(left, right, { comparator: (a, b) => before[a] === after[b], timeout: patienceMs }) ?? []
  const kept: [number, number][] = []
  let [l, r] = [0, 0]
  for (const { added, removed, count } of changes) {
    if (added) r += count
    else if (removed) l += count
    else for (let step = 0; step < count; step++) kept.push([left[l++] ?? 0, right[r++] ?? 0])
  }
  return kept
}

interface Change {
  readonly oldStart: number
  readonly oldEnd: number
  readonly newStart: number
  readonly newEnd: number
}

/** Changes, grouped where their context touches. */
function hunksOf(before: string[], after: string[], context: number): Change[][] {
  const hunks: Change[][] = []
  let [oldStart, newStart] = [0, 0]
  for (const [oldEnd, newEnd] of [...keptLines(before, after), [before.length, after.length] as const]) {
    if (oldEnd > oldStart || newEnd > newStart) {
      if (oldStart - (hunks.at(-1)?.at(-1)?.oldEnd ?? -Infinity) > 2 * context) hunks.push([])
      hunks.at(-1)?.push({ oldStart, oldEnd, newStart, newEnd })
    }
    oldStart = oldEnd + 1
    newStart = newEnd + 1
  }
  return hunks
}

const signed = (sign: string, lines: string[]): string =>
  lines.map((line) => sign + (line.endsWith('\n') ? line : `${line}\n\\ No newline at end of file\n`)).join('')

const range = (start: number, end: number): string => `${end > start ? start + 1 : start},${end - start}`

/** The hunks of a unified patch. */
function makePatch({ oldText, newText, whole }: Texts): string {
  // Agents send fragments of files, which seldom end in a line break. Only a difference there is worth a remark.
  const fragments = !oldText || !newText || (!oldText.endsWith('\n') && !newText.endsWith('\n'))
  const read = (text: string): string[] => linesOf(fragments && text && !text.endsWith('\n') ? `${text}\n` : text)
  const [before, after] = [read(oldText ?? ''), read(newText)]

  const context = whole ? before.length : 3
  let patch = ''
  for (const changes of hunksOf(before, after, context)) {
    const [first, last] = [changes[0], changes.at(-1)]
    if (!first || !last) continue
    const [lead, trail] = [Math.min(context, first.oldStart), Math.min(context, before.length - last.oldEnd)]
    let at = first.oldStart - lead
    patch += `@@ -${range(at, last.oldEnd + trail)} +${range(first.newStart - lead, last.newEnd + trail)} @@\n`
    for (const { oldStart, oldEnd, newStart, newEnd } of changes) {
      patch += signed(' ', before.slice(at, oldStart))
      patch += signed('-', before.slice(oldStart, oldEnd)) + signed('+', after.slice(newStart, newEnd))
      at = oldEnd
    }
    patch += signed(' ', before.slice(at, at + trail))
  }
  return patch
}

export interface Comparison {
  readonly patch: string
  readonly added: number
  readonly removed: number
}

export function compare(texts: Texts): Comparison {
  const patch = makePatch(texts)
  return { patch, added: patch.split('\n+').length - 1, removed: patch.split('\n-').length - 1 }
}
