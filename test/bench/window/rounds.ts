import { median } from '../measure.ts'

const rounds = Number(process.env.ROUNDS ?? 3)

/** Runs each subject in turn, a few times over, and gives the median of each of its figures. */
export async function medianFigures<Subjects extends Record<string, () => Promise<Record<string, number>>>>(
  subjects: Subjects,
) {
  const runs = Object.entries(subjects).map(([name, run]) => ({ name, run, samples: [] as Record<string, number>[] }))
  for (let round = 0; round < rounds; round++) for (const { run, samples } of runs) samples.push(await run())
  const mediansOf = (samples: Record<string, number>[]) =>
    Object.fromEntries(
      Object.keys(samples[0]!).map((figure) => [figure, median(samples.map((sample) => sample[figure]!))]),
    )
  return Object.fromEntries(runs.map(({ name, samples }) => [name, mediansOf(samples)])) as {
    [Name in keyof Subjects]: Awaited<ReturnType<Subjects[Name]>>
  }
}
