import { Effect } from 'effect'
import type { Author } from '../../../common/workspace.ts'
import type { Step } from '../checkpoints/authors.ts'
import { asLines, idsIn, LOOK_UP, resolveAll } from '../git/repository.ts'
import { git } from '../git/run.ts'
import { inStore, type Site } from '../snapshots/store.ts'

/** How many versions of a file are put through git's filters: the oldest, and the latest few. */
const CLEANED_VERSIONS = 4
/** Git reads one name a line, so a file with a line break in its name is never preselected. */
const canLookUp = (path: string): boolean => !/[\n\r]/.test(path)

/** The snapshots from before the task's steps that changed a file, latest first, back to somebody else's change of it. */
function ownRun(steps: readonly Step[]): string[] {
  const snapshots: string[] = []
  let earliest = Infinity
  for (const { by, from, span } of steps.toReversed()) {
    if (span.id >= earliest) continue
    if (by !== 'session') break
    // A rewind brings back the file of an earlier time, and whoever had changed it by then.
    if (span.restores === null) snapshots.push(from)
    else earliest = span.restores
  }
  return snapshots
}

/** A file is the task's alone when, going back through its changes, the committed version comes before anyone else's. */
export const attribute = Effect.fnUntraced(function* (site: Site, steps: readonly Step[], paths: readonly string[]) {
  const touching = new Map(paths.map((path): [string, Step[]] => [path, []]))
  for (const step of steps) for (const path of step.paths) touching.get(path)?.push(step)
  const authors = new Map<string, Author>()
  const runs = new Map<string, string[]>()
  for (const [path, own] of touching) {
    authors.set(path, own.some(({ by }) => by === 'session' || by === 'both') ? 'both' : 'others')
    const run = canLookUp(path) ? ownRun(own) : []
    if (run.length > 0) runs.set(path, run)
  }
  if (runs.size === 0) return authors
  const heads = yield* resolveAll(
    site,
    [...runs.keys()].map((path) => `HEAD:${path}`),
  )
  const committed = new Map([...runs.keys()].map((path, index) => [path, heads[index]]))

  const earlier = Effect.fnUntraced(function* (pick: (run: string[]) => string[]) {
    const asked = [...runs].flatMap(([path, run]) =>
      authors.get(path) === 'session' ? [] : pick(run).map((from) => ({ path, from })),
    )
    const input = asLines(asked.map(({ path, from }) => `${from}:${path}`))
    const ids = input ? idsIn(yield* inStore(site, LOOK_UP, { input })) : []
    return asked.map(({ path }, index) => ({ path, id: ids[index] }))
  })
  // A snapshot has the bytes on disk, which line endings or a filter can make differ from the commit's.
  const isCommittedOnceCleaned = Effect.fnUntraced(
    function* (path: string, id: string) {
      const { bytes } = yield* inStore(site, ['cat-file', 'blob', id])
      return (
        (yield* git(site, ['hash-object', '--stdin', `--path=${path}`], { input: bytes })).text.trim() ===
        committed.get(path)
      )
    },
    Effect.orElseSucceed(() => false),
  )

  // Nearly always it is the oldest version that was committed, so the others are looked up only if it is not.
  const unmatched: { path: string; id: string }[] = []
  for (const pick of [(run: string[]) => run.slice(-1), (run: string[]) => run.slice(0, -1)]) {
    for (const { path, id } of yield* earlier(pick)) {
      if (id === committed.get(path)) authors.set(path, 'session')
      else if (id && committed.get(path)) unmatched.push({ path, id })
    }
  }
  for (const [path, versions] of Map.groupBy(unmatched, (each) => each.path)) {
    for (const { id } of versions.slice(0, CLEANED_VERSIONS)) {
      if (authors.get(path) !== 'session' && (yield* isCommittedOnceCleaned(path, id))) authors.set(path, 'session')
    }
  }
  return authors
})
