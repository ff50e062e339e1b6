import { type LineChange, readHunkHeader } from '../../../common/line-change.ts'
import { cutPoint, pieceLength } from '../../../common/growing-text.ts'
import { pieceLines } from '../pieces/line-cutter.ts'
import { pairLines } from './changed-words.ts'

export type Layout = 'unified' | 'split'

/** The first and the last of some lines on the new side. */
export type LineRange = readonly [number, number]

export interface DiffLine {
  readonly kind: 'context' | 'added' | 'removed' | 'note'
  readonly text: string
  /** The rest of a very long line has no number. */
  readonly old?: number
  readonly new?: number
  /** The line that this one replaces, or is replaced by. */
  counterpart?: string
  /** On the first line of a run of changed lines: the whole run. */
  readonly change?: LineChange
  /** On a hunk's header: the unchanged lines that are left out before it. */
  readonly hidden?: LineRange
}

/** One line in the unified layout. In the split layout the old side and the new, unless it is a note. */
export type DiffRow = readonly [DiffLine] | readonly [DiffLine | undefined, DiffLine | undefined]

const kinds = { '+': 'added', '-': 'removed' } as const

function* readLines(patch: string): Generator<DiffLine> {
  const severalFiles = patch.includes('\ndiff --git ')
  let [oldLine, oldEnd, newLine, newEnd] = [0, 0, 0, 0]
  let change: Record<keyof LineChange, number> | undefined
  for (let start = 0, end = 0; start < patch.length; start = end + 1) {
    end = patch.indexOf('\n', start)
    if (end < 0) end = patch.length
    const source = patch.slice(start, end)
    const sign = source[0]
    const header = sign === '@' && readHunkHeader(source)
    if (header) {
      const hidden: LineRange = [Math.max(newEnd, 1), header.newStart - 1]
      oldLine = header.oldStart
      newLine = header.newStart
      oldEnd = oldLine + header.oldCount
      newEnd = newLine + header.newCount
      change = undefined
      yield { kind: 'note', text: source, hidden }
    } else if (sign === '\\') {
      yield { kind: 'note', text: source.slice(2) }
    } else if (oldLine < oldEnd || newLine < newEnd) {
      const kind = sign === '+' || sign === '-' ? kinds[sign] : 'context'
      const opensChange = kind !== 'context' && !change
      if (kind === 'context') change = undefined
      else {
        change ??= { oldStart: oldLine, oldCount: 0, newStart: newLine, newCount: 0 }
        change[kind === 'added' ? 'newCount' : 'oldCount']++
      }
      let opened = opensChange ? change : undefined
      let old = kind === 'added' ? undefined : oldLine++
      let next = kind === 'removed' ? undefined : newLine++
      let text = source.slice(1)
      while (text.length > pieceLength) {
        const cut = cutPoint(text)
        yield { kind, text: text.slice(0, cut), old, new: next, change: opened }
        text = text.slice(cut)
        old = next = opened = undefined
      }
      yield { kind, text, old, new: next, change: opened }
    } else if (/^(Binary files|rename (from|to)|(old|new) mode) /.test(source)) {
      yield { kind: 'note', text: source }
    } else if (severalFiles && source.startsWith('diff --git ')) {
      yield { kind: 'note', text: source.replace(/^.* b\//, '') }
    }
  }
}

/** The rows of one run of removed and added lines. */
function* rowsOfChange(lines: DiffLine[], layout: Layout): Generator<DiffRow> {
  const removed = lines.filter(({ kind }) => kind === 'removed')
  const added = lines.filter(({ kind }) => kind === 'added')
  for (const [before, after] of pairLines(removed, added)) {
    if (before && after) {
      before.counterpart = after.text
      after.counterpart = before.text
    }
    if (layout === 'split') yield [before, after]
  }
  if (layout === 'unified') for (const line of lines) yield [line]
}

function* readRows(patch: string, layout: Layout): Generator<DiffRow> {
  let change: DiffLine[] = []
  let first = true
  for (const line of readLines(patch)) {
    const needless = first && line.kind === 'note' && /^@@ -[01]\b/.test(line.text)
    first = false
    if (line.kind === 'removed' || line.kind === 'added') change.push(line)
    else if (!needless) {
      if (change.length > 0) yield* rowsOfChange(change, layout)
      change = []
      yield layout === 'split' && line.kind === 'context' ? [line, line] : [line]
    }
  }
  yield* rowsOfChange(change, layout)
}

/** The rows of a unified patch, in pieces small enough to lay out at once. It reads only as far as it is asked. */
export function* readPatch(patch: string, layout: Layout): Generator<DiffRow[]> {
  let piece: DiffRow[] = []
  let length = 0
  for (const row of readRows(patch, layout)) {
    if (length > pieceLength || piece.length === pieceLines) {
      yield piece
      piece = []
      length = 0
    }
    piece.push(row)
    length += (row[0]?.text.length ?? 0) + (row[1]?.text.length ?? 0)
  }
  if (piece.length > 0) yield piece
}
