import type { Evidence } from './evidence.ts'
import type { Stretch } from './rows.ts'

const CLOSER = /^[})\]]+[;,]?$/

const count = (line: string, pattern: RegExp): number => line.match(pattern)?.length ?? 0

/**
 * When a turn writes a block where another stood, a diff keeps the old `}`. This gives that line, and a blank one after
 * it, to the call that wrote all the rest of the block.
 */
export function withClosers(
  lines: readonly string[],
  found: readonly (Evidence | undefined)[],
): (Evidence | undefined)[] {
  const evidence = [...found]
  let open = 0
  for (const [at, line] of lines.entries()) {
    const followsTaken = evidence[at - 1] && !found[at - 1] && lines[at - 1] !== ''
    if (CLOSER.test(line) ? open > 0 : line === '' && followsTaken) evidence[at] ??= evidence[at - 1]
    open = evidence[at] ? Math.max(0, open + count(line, /[{([]/g) - count(line, /[})\]]/g)) : 0
  }
  return evidence
}

export function stretchesOf(evidence: readonly (Evidence | undefined)[]): Stretch[] {
  const stretches: Stretch[] = []
  for (const [start, found] of evidence.entries()) {
    const last = stretches.at(-1)
    if (!found) continue
    if (last && last.start + last.count === start && last.item === found.item && last.certain === found.certain)
      last.count++
    else stretches.push({ ...found, start, count: 1 })
  }
  return stretches
}
