import { Effect } from 'effect'
import type { WeftError } from '../../../common/errors.ts'
import type { SessionRecord } from '../../../common/sessions.ts'
import type { Author } from '../../../common/workspace.ts'
import { type SessionFiles, sessionsInTurn } from '../session-files.ts'
import { editsBetween } from '../snapshots/diff.ts'
import type { Site } from '../snapshots/store.ts'
import { type Span, spansIn, spansOf } from './rows.ts'

/** A stretch in the life of a work tree. Between a session's spans, whatever changes is somebody else's doing. */
export interface Step {
  readonly by: Author | 'check'
  readonly from: string
  readonly to: string
  readonly paths: readonly string[]
}

const pathsBetween = (site: Site, from: string, to: string): Effect.Effect<string[], WeftError> =>
  Effect.map(editsBetween(site, from, to), (edits) => edits.map(({ path }) => path))

/** The spans that count as a session's own work. Sessions that were handed a worktree carry on one piece of work. */
export const ownSpans = (session: SessionRecord, { site, worktree }: SessionFiles): ReturnType<typeof spansOf> =>
  worktree
    ? spansIn(site.root)
    : Effect.map(spansOf(session.id), (spans) => spans.filter(({ root }) => root === site.root))

/** What happened from the first of `spans` up to the snapshot `now`, in order. */
export const stepsSince = Effect.fnUntraced(function* (site: Site, spans: readonly Span[], now: string) {
  const inTurn = yield* sessionsInTurn
  const own = new Set(spans.map(({ id }) => id))
  const neighbours = (yield* spansIn(site.root, spans[0]?.startedAt ?? Date.now())).filter(({ id }) => !own.has(id))

  const stepsOf = Effect.fnUntraced(function* (span: Span, index: number) {
    const next = spans[index + 1]?.before ?? now
    const by = span.kind === 'check' ? 'check' : 'session'
    if (span.after === null) {
      // Nobody knows where a turn that Weft was killed in stopped, and where other people's changes began.
      const running = index === spans.length - 1 && inTurn.has(span.sessionId)
      const paths = yield* pathsBetween(site, span.before, next)
      return [{ by: running ? by : 'both', from: span.before, to: next, paths }] satisfies Step[]
    }
    const meanwhile = neighbours
      .filter(({ startedAt, endedAt }) => startedAt < (span.endedAt ?? 0) && (endedAt ?? 0) > span.startedAt)
      .flatMap(({ paths }) => paths)
    return [
      { by, from: span.before, to: span.after, paths: span.paths },
      { by: 'others', from: span.before, to: span.after, paths: meanwhile },
      { by: 'others', from: span.after, to: next, paths: yield* pathsBetween(site, span.after, next) },
    ] satisfies Step[]
  })
  const steps: Step[][] = yield* Effect.forEach(spans, stepsOf, { concurrency: 4 })
  return steps.flat().filter(({ paths }) => paths.length > 0)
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
export function authorOf(authors: ReadonlyMap<string, Author | 'check'>, paths: readonly string[]): Author {
  const [first, second = first] = paths.map((path) => authors.get(path) ?? 'others')
  if (first !== second) return 'both'
  return first === undefined || first === 'check' ? 'others' : first
}
