import { Effect } from 'effect'
import { conflictingPairs, type TaskRecord } from '../workspace/index.ts'

interface Candidate {
  readonly id: string
  readonly project: string
  readonly tip: string
  /** The target's files with the task's work. */
  readonly tree: string
  readonly paths: ReadonlySet<string>
}

function candidateOf({ id, worktree, measure, outcome }: TaskRecord): Candidate[] {
  if (!worktree || outcome || worktree.outcome === 'discarded' || !measure?.tip || !measure.landing) return []
  return [{ id, project: worktree.origin, tip: measure.tip, tree: measure.landing, paths: new Set(measure.paths) }]
}

const keyOf = ([a, b]: Pair): string => [a.tip, ...[a.tree, b.tree].sort()].join()

type Pair = readonly [Candidate, Candidate]

const pairsSharingFiles = (rivals: readonly Candidate[]): Pair[] =>
  rivals.flatMap((a, index) =>
    rivals.slice(index + 1).flatMap((b): Pair[] => (a.paths.isDisjointFrom(b.paths) ? [] : [[a, b]])),
  )

/** Knows which unfinished tasks would conflict if both landed. Git is asked once about each pair that shares a file. */
export const makeForesight = Effect.sync(() => {
  let answers = new Map<string, boolean | undefined>()
  let conflicting: Pair[] = []

  const update = Effect.fnUntraced(function* (records: readonly TaskRecord[]) {
    const groups = Map.groupBy(records.flatMap(candidateOf), ({ project, tip }) => `${project} ${tip}`)
    const pairsByGroup = [...groups.values()].map(pairsSharingFiles)
    for (const pairs of pairsByGroup) {
      const fresh = pairs.filter((pair) => answers.get(keyOf(pair)) === undefined)
      const [{ project, tip } = {}] = fresh[0] ?? []
      if (!project || !tip) continue
      const found = yield* Effect.orElseSucceed(
        conflictingPairs(
          project,
          tip,
          fresh.map(([a, b]) => [a.tree, b.tree]),
        ),
        () => [],
      )
      for (const [index, pair] of fresh.entries()) answers.set(keyOf(pair), found[index])
    }
    answers = new Map(pairsByGroup.flat().map((pair) => [keyOf(pair), answers.get(keyOf(pair))]))
    conflicting = pairsByGroup.flat().filter((pair) => answers.get(keyOf(pair)))
  })

  const conflictsOf = (id: string): string[] =>
    conflicting.flatMap(([a, b]) => (a.id === id ? b.id : b.id === id ? a.id : []))
  return { update, conflictsOf }
})
