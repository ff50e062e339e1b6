import { structuredPatch } from 'diff'
import { cut, cutLine } from './limits.ts'

const EXCERPT_LIMIT = 4000
const DIFF_TIME_MS = 200
const MAX_WANTED_LINES = 40

/** As read_file shows a line. */
const numbered = (line: string, number: number): string => `${number}\t${cutLine(line.replace(/\r$/, ''), 300)}`

/** The changed lines as they are now, with two on either side. */
export function changedLines(before: string, after: string): string {
  const hunks = structuredPatch('', '', before, after, '', '', { context: 2, timeout: DIFF_TIME_MS })?.hunks ?? []
  const excerpts = hunks.map(({ newStart, lines }) =>
    lines
      .filter((line) => line[0] === ' ' || line[0] === '+')
      .map((line, index) => numbered(line.slice(1), newStart + index))
      .join('\n'),
  )
  return cut(excerpts.join('\n…\n'), 'Read the file for the rest.', EXCERPT_LIMIT)
}

const withoutSpace = (line: string): string => line.replace(/\s+/g, '')

/** Where the most lines of the wanted text are found in place, spaces aside. Longer lines count for more. */
function byEqualLines(lines: string[], wanted: string[]): number | undefined {
  const offsets = Map.groupBy(wanted.keys(), (offset) => withoutSpace(wanted[offset] ?? ''))
  const scores = new Map<number, number>()
  let best: { start: number; score: number } | undefined
  for (const [index, line] of lines.entries()) {
    const key = withoutSpace(line)
    for (const offset of key.length > 3 ? (offsets.get(key) ?? []) : []) {
      const start = index - offset
      const score = (scores.get(start) ?? 0) + key.length
      scores.set(start, score)
      if (score > (best?.score ?? 0)) best = { start, score }
    }
  }
  return best?.start
}

const wordsOf = (line: string): Set<string> => new Set(line.toLowerCase().match(/[\p{L}\p{N}]+/gu))

/** Where a line shares the most words with the longest line of the wanted text, if that is at least half of them. */
function bySharedWords(lines: string[], wanted: string[]): number | undefined {
  const longest = wanted.reduce((a, b) => (b.trim().length > a.trim().length ? b : a))
  const words = wordsOf(longest)
  let best: { index: number; score: number } | undefined
  for (const [index, line] of lines.entries()) {
    const own = wordsOf(line)
    const shared = own.intersection(words).size
    const score = shared / (own.size + words.size)
    if (shared * 2 >= words.size && score > (best?.score ?? 0)) best = { index, score }
  }
  return best && best.index - wanted.indexOf(longest)
}

/** The lines of a text that are most like one that is not in it. */
export function nearestMatch(text: string, missing: string): string | undefined {
  const lines = text.split('\n')
  const wanted = missing.replace(/\n$/, '').split('\n').slice(0, MAX_WANTED_LINES)
  const found = byEqualLines(lines, wanted) ?? bySharedWords(lines, wanted)
  if (found === undefined) return undefined
  const start = Math.max(0, found)
  const excerpt = lines.slice(start, start + wanted.length).map((line, index) => numbered(line, start + index + 1))
  return `The nearest match is at line ${start + 1}:\n${excerpt.join('\n')}`
}
