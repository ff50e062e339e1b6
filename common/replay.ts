import type { Timeline } from './history.ts'

type Clock = Timeline['clock']

const Column = { seq: 0, due: 1, at: 2 } as const

/** Reads one column of the clock at a value of another, along the line between the samples around it. */
function read(clock: Clock, wanted: keyof typeof Column, given: 'seq' | 'due', value: number): number {
  const [from, to] = [Column[given], Column[wanted]]
  let [low, high] = [0, clock.length - 1]
  while (low < high) {
    const middle = (low + high + 1) >>> 1
    if ((clock[middle]?.[from] ?? 0) <= value) low = middle
    else high = middle - 1
  }
  const [before, after] = [clock[low], clock[low + 1]]
  if (!before || !after) return before?.[to] ?? 0
  return before[to] + ((after[to] - before[to]) * (value - before[from])) / (after[from] - before[from])
}

/** How long a replay at 1x takes to reach an entry. */
export const dueOf = (clock: Clock, seq: number): number => read(clock, 'due', 'seq', seq)

/** The last entry that a replay at 1x has reached after `due` milliseconds. */
export const seqDueBy = (clock: Clock, due: number): number => Math.floor(read(clock, 'seq', 'due', due))

export const timeOf = (clock: Clock, seq: number): number => read(clock, 'at', 'seq', seq)
