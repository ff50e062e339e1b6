import { cutPoint, pieceLength } from '../pieces/growing-text.ts'
import { pieceLines } from '../pieces/line-cutter.ts'

export type Layout = 'unified' | 'split'

export interface DiffLine {
  readonly kind: 'context' | 'added' | 'removed' | 'note'
  readonly text: string
  /** The rest of a very long line has no number. */
  readonly old?: number
  readonly new?: number
  /** The line that this one replaces, or is replaced by. */
  counterpart?: string
}

/** One line in the unified layout. In the split layout the old side and the new, unless it is a note. */
export type DiffRow = readonly [DiffLine] | readonly [DiffLine | undefined, DiffLine | undefined]

const kinds = { '+': 'added', '-': 'removed' } as const
const hunkHeader = /^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@/

function* readLines(patch: string): Generator<DiffLine> {
  const severalFiles = patch.includes('\ndiff --git ')
  let [oldLine, oldEnd, newLine, newEnd] = [0, 0, 0, 0]
  for (let start = 0, end = 0; start < patch.length; start = end + 1) {
    end = patch.indexOf('\n', start)
    if (end < 0) end = patch.length
    const source = patch.slice(start, end)
    const sign = source[0]
    const header = sign === '@' && hunkHeader.exec(source)
    if (header) {
      oldLine = Number(header[1])
      newLine = Number(header[3])
      oldEnd = oldLine + Number(header[2] ?? 1)
      newEnd = newLine + Number(header[4] ?? 1)
      yield { kind: 'note', text: source }
    } else if (sign === '\\') {
      yield { kind: 'note', text: source.slice(2) }
    } else if (oldLine < oldEnd || newLine < newEnd) {
      const kind = sign === '+' || sign === '-' ? kinds[sign] : 'context'
      let old = kind === 'added' ? undefined : oldLine++
      let next = kind === 'removed' ? undefined : newLine++
      let text = source.slice(1)
      while (text.length > pieceLength) {
        const cut = cutPoint(text)
        yield { kind, text: text.slice(0, cut), old, new: next }
        text = text.slice(cut)
        old = next = undefined
      }
      yield { kind, text, old, new: next }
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
  for (let at = 0; at < Math.max(removed.length, added.length); at++) {
    const [before, after] = [removed[at], added[at]]
    if (before && after && removed.length === added.length) {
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

const inWord = (character: string | undefined): boolean => /[\p{L}\p{N}_\ud800-\udfff]/u.test(character ?? '')

/** The words of a line that differ from its counterpart, when most of the line is the same. */
export function changedSpan({ text, counterpart }: DiffLine): [number, number] | undefined {
  if (counterpart === undefined) return undefined
  const shortest = Math.min(text.length, counterpart.length)
  let [head, tail] = [0, 0]
  while (head < shortest && text[head] === counterpart[head]) head++
  while (tail < shortest - head && text.at(-1 - tail) === counterpart.at(-1 - tail)) tail++
  while (head > 0 && inWord(text[head - 1]) && (inWord(text[head]) || inWord(counterpart[head]))) head--
  while (tail > 0 && inWord(text.at(-tail)) && (inWord(text.at(-tail - 1)) || inWord(counterpart.at(-tail - 1)))) tail--
  return head + tail > shortest / 3 && head + tail < text.length ? [head, text.length - tail] : undefined
}
