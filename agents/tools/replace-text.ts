import { isUtf8 } from 'node:buffer'

export interface Replacement {
  readonly old_string: string
  readonly new_string: string
  readonly replace_all?: boolean
}

export class NoMatch extends Error {}

/** One character for each byte, so that whatever is not replaced, a BOM or another encoding, is written back as it was. */
const asBytes = (text: string): string => Buffer.from(text).toString('latin1')

const withLf = (text: string): string => text.replaceAll('\r\n', '\n')

function findAll(text: string, wanted: string, step: number): number[] {
  const starts: number[] = []
  for (let at = text.indexOf(wanted); at >= 0; at = text.indexOf(wanted, at + step)) starts.push(at)
  return starts
}

/** Maps rising offsets in the text with LF endings back to the original. */
function offsetsIn(original: string): (offset: number) => number {
  const pairs = findAll(original, '\r\n', 2)
  let passed = 0
  return (offset) => {
    while ((pairs[passed] ?? Infinity) < offset + passed) passed++
    return offset + passed
  }
}

/** Gives each line of the new text the ending of the old line that it repeats or replaces, or else `ending`. */
function withEndingsOf(old: string, text: string, ending: string): string {
  const endings = old.match(/\r?\n/g) ?? []
  const [before, after] = [old.split(/\r?\n/), text.split('\n')]
  let unchangedAtEnd = 0
  while (unchangedAtEnd < before.length && before.at(-1 - unchangedAtEnd) === after.at(-1 - unchangedAtEnd))
    unchangedAtEnd++
  const endingOf = (index: number): string => {
    const fromEnd = after.length - index
    return (fromEnd <= unchangedAtEnd ? endings[before.length - fromEnd] : endings[index]) ?? endings.at(-1) ?? ending
  }
  return after.map((line, index) => (index < after.length - 1 ? line + endingOf(index) : line)).join('')
}

/** Matches whatever the line endings are, and keeps them. */
export function replaceText(content: Buffer, change: Replacement): { bytes: Buffer; count: number; line: number } {
  const original = content.toString('latin1')
  const text = withLf(original)
  const [wanted, replacement] = [asBytes(withLf(change.old_string)), asBytes(withLf(change.new_string))]
  if (wanted === replacement) throw new Error('old_string and new_string are the same.')
  if (/\P{ASCII}/u.test(change.old_string + change.new_string) && !isUtf8(content)) {
    throw new Error('The file is not UTF-8, so old_string and new_string can hold only ASCII. For more, use a command.')
  }
  const lineOf = (offset = 0): number => findAll(text.slice(0, offset), '\n', 1).length + 1
  const starts = findAll(text, wanted, change.replace_all ? wanted.length : 1)
  if (starts.length === 0) throw new NoMatch('old_string is not in the file.')
  if (starts.length > 1 && !change.replace_all) {
    const lines = starts.slice(0, 10).map(lineOf).join(', ')
    throw new Error(
      `old_string is ambiguous: it occurs ${starts.length} times, at lines ${lines}. Add the lines around it, or set replace_all.`,
    )
  }

  const toOriginal = offsetsIn(original)
  const lastBreak = original.lastIndexOf('\n')
  let [result, copied, lineBreak] = ['', 0, -1]
  for (const start of starts) {
    const from = toOriginal(start)
    if (lineBreak < from) lineBreak = from > lastBreak ? lastBreak : original.indexOf('\n', from)
    const to = toOriginal(start + wanted.length)
    const ending = original[lineBreak - 1] === '\r' ? '\r\n' : '\n'
    result += original.slice(copied, from) + withEndingsOf(original.slice(from, to), replacement, ending)
    copied = to
  }
  return {
    bytes: Buffer.from(result + original.slice(copied), 'latin1'),
    count: starts.length,
    line: lineOf(starts[0]),
  }
}
