import { crc32 } from 'node:zlib'
import { diffArrays } from 'diff'

/** A hash of each line of a file. */
export type Hashes = Int32Array

export const NO_MATCH = -1
const SEVERAL = -2
/** Past this many differences, lines that are all repeated ones are not worth lining up. */
const MAX_EDITS = 200
const OPEN_TAIL = 12

/** A line keeps its author when only its indentation or its line ending changes. */
export const trimmedLines = (text: string): string[] =>
  text === ''
    ? []
    : text
        .replace(/\n$/, '')
        .split('\n')
        .map((line) => line.trim())

export const hashesOf = (lines: readonly string[]): Hashes => Int32Array.from(lines, (line) => crc32(line))

/** The hash of an empty line. */
export const BLANK = 0

/** Where each line is in a range, unless it is there several times. */
function placesIn(lines: Hashes, start: number, end: number): Map<number, number> {
  const places = new Map<number, number>()
  for (let at = start; at < end; at++) {
    const line = lines[at] as number
    places.set(line, places.has(line) ? SEVERAL : at)
  }
  return places
}

interface Pair {
  readonly older: number
  readonly newer: number
  previous?: Pair
}

/** The longest chain of pairs that is in order on both sides. The pairs come in the order of `newer`. */
function longestChain(pairs: readonly Pair[]): Pair[] {
  const ends: Pair[] = []
  for (const pair of pairs) {
    const length = ends.findLastIndex(({ older }) => older < pair.older) + 1
    pair.previous = ends[length - 1]
    ends[length] = pair
  }
  const chain: Pair[] = []
  for (let pair = ends.at(-1); pair; pair = pair.previous) chain.push(pair)
  return chain.reverse()
}

/**
 * For each line of `newer`, the same line's index in `older`. As in a patience diff, lines that occur once on each side
 * are matched first, and a common line such as `}` only by its place between them.
 */
export function align(older: Hashes, newer: Hashes): Int32Array {
  const matches = new Int32Array(newer.length).fill(NO_MATCH)

  function matchRepeated(a: number, aEnd: number, b: number, bEnd: number): void {
    const changes = diffArrays([...older.subarray(a, aEnd)], [...newer.subarray(b, bEnd)], { maxEditLength: MAX_EDITS })
    for (const { added, removed, count } of changes ?? []) {
      if (added) b += count
      else if (removed) a += count
      else for (let left = count; left > 0; left--) matches[b++] = a++
    }
  }

  function match(a: number, aEnd: number, b: number, bEnd: number): void {
    while (a < aEnd && b < bEnd && older[a] === newer[b]) matches[b++] = a++
    let tail = 0
    while (a + tail < aEnd && b + tail < bEnd && older[aEnd - tail - 1] === newer[bEnd - tail - 1]) tail++
    // Lines that both files end with are matched, but for the first few: a `}` there must follow the block above it.
    for (; tail > OPEN_TAIL; tail--) matches[--bEnd] = --aEnd
    if (a === aEnd || b === bEnd) return
    const inOlder = placesIn(older, a, aEnd)
    const pairs: Pair[] = []
    let shared = false
    for (const [line, at] of placesIn(newer, b, bEnd)) {
      const earlier = inOlder.get(line) ?? NO_MATCH
      shared ||= earlier !== NO_MATCH
      if (at >= 0 && earlier >= 0) pairs.push({ older: earlier, newer: at })
    }
    if (pairs.length === 0) return shared ? matchRepeated(a, aEnd, b, bEnd) : undefined
    for (const pair of longestChain(pairs)) {
      match(a, pair.older, b, pair.newer)
      matches[pair.newer] = pair.older
      a = pair.older + 1
      b = pair.newer + 1
    }
    match(a, aEnd, b, bEnd)
  }

  match(0, older.length, 0, newer.length)
  return matches
}
