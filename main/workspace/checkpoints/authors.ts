import { Effect } from 'effect'
import type { WeftError } from '../../../common/errors.ts'
import type { Author } from '../../../common/workspace.ts'
import { editsBetween } from '../snapshots/diff.ts'
import type { Site } from '../snapshots/store.ts'
import { sessionsInTurn } from '../tasks/files.ts'
import { type Span, spansIn } from './rows.ts'

/** A stretch in the life of a work tree. Between a task's spans, whatever changes is somebody else's doing. */
export interface Step {
  readonly by: Author | 'check'
  readonly from: string
  readonly paths: readonly string[]
  /** The span that it belongs to or follows. */
  readonly span: Span
}

const pathsBetween = (site: Site, from: string, to: string): Effect.Effect<string[], WeftError> =>
  Effect.map(editsBetween(site, from, to), (edits) => edits.map(({ path }) => path))

/**
 * What happened from the first of a task's `spans` up to the snapshot `now`, in order. Git is asked only about the time
 * since the last. With `only`, the spans of the task's other sessions count as somebody else's.
 */
export const stepsSince = Effect.fnUntraced(function* (site: Site, spans: readonly Span[], now: string, only?: string) {
  const inTurn = yield* sessionsInTurn
  const own = new Set(spans.map(({ id }) => id))
  const neighbours = (yield* spansIn(site.root, spans[0]?.startedAt ?? Date.now())).filter(({ id }) => !own.has(id))

  const steps: Step[] = []
  for (const [index, span] of spans.entries()) {
    const next = spans[index + 1]
    const by = only !== undefined && span.sessionId !== only ? 'others' : span.kind === 'check' ? 'check' : 'session'
    const from = span.after ?? span.before
    const later = next?.gap ?? (yield* pathsBetween(site, from, next?.before ?? now))
    if (span.after === null) {
      // Nobody knows where a turn that Weft was killed in stopped, and where other people's changes began.
      steps.push({ by: !next && inTurn.has(span.sessionId) ? by : 'both', from, paths: later, span })
      continue
    }
    const meanwhile = neighbours
      .filter(({ startedAt, endedAt }) => startedAt < (span.endedAt ?? 0) && (endedAt ?? 0) > span.startedAt)
      .flatMap(({ paths }) => paths)
    steps.push(
      { by, from: span.before, paths: span.paths, span },
      { by: 'others', from: span.before, paths: meanwhile, span },
      { by: 'others', from, paths: later, span },
    )
  }
  return steps.filter(({ paths }) => paths.length > 0)
})

/** Who changed each path. What changes while a check runs may be its doing or the user's. */
export function authorsOf(steps: readonly Step[]): Map<string, Author | 'check'> {
  const authors = new Map<string, Author | 'check'>()
  for (const { by, paths } of steps) {
    for (const path of paths) {
      const earlier = authors.get(path)
      if (earlier === undefined || earlier === 'check') authors.set(path, by)
      else if ((by === 'check' ? 'others' : by) !== earlier) authors.set(path, 'both')
    }
  }
  return authors
}

/** The author of a file, which has two paths when it was renamed. */
export function authorOfFile(authors: ReadonlyMap<string, Author | 'check'>, paths: readonly string[]): Author {
  const [first, second = first] = paths.map((path) => authors.get(path) ?? 'others')
  if (first !== second) return 'both'
  return first === undefined || first === 'check' ? 'others' : first
}
