export const percentile = (values: readonly number[], share: number) =>
  values.toSorted((a, b) => a - b)[Math.max(0, Math.ceil(values.length * share) - 1)]

export const median = (values: readonly number[]) => percentile(values, 0.5)

export async function elapsedMs(work: () => unknown) {
  const start = performance.now()
  await work()
  return performance.now() - start
}

/** Takes each subject's figure `rounds` times, interleaved so that a busy moment hits all alike, and gives the medians. */
export async function medians<Name extends string>(
  rounds: number,
  subjects: Record<Name, () => number | Promise<number>>,
) {
  const names = Object.keys(subjects) as Name[]
  const samples = new Map(names.map((name) => [name, [] as number[]]))
  for (let round = 0; round < rounds; round++) for (const name of names) samples.get(name)!.push(await subjects[name]())
  return Object.fromEntries(names.map((name) => [name, median(samples.get(name)!)])) as Record<Name, number>
}

/** The seed of generated inputs. Set SEED to measure on others. */
export const seed = Number(process.env.SEED ?? 1)

/** Prints one figure, with its verdict where it has a limit. */
export function report(name: string, value: number, unit: string, limit?: number) {
  const verdict = limit === undefined ? '' : `${value <= limit ? 'met' : 'MISSED'}: at most ${limit}`
  console.log(`${name.padEnd(72)}${String(Number(value.toPrecision(3))).padStart(9)} ${unit.padEnd(5)}${verdict}`)
}
