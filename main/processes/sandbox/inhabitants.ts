import { Effect } from 'effect'
import { type ProcessDetails, withDetails } from '../system/process-details.ts'
import { readProcessTable } from '../system/process-table.ts'

/** The processes whose environment has all of `marks`, less those that only wait for another of them. */
export const inhabitants = (marks: readonly string[]): Effect.Effect<ProcessDetails[]> =>
  Effect.promise(async () => {
    const all = await withDetails(await readProcessTable())
    const marked = all.filter(({ environment }) => marks.every((mark) => environment.includes(mark)))
    return marked.filter(({ pid }) => !marked.some(({ parent }) => parent === pid))
  })
