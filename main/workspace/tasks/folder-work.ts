import { Effect } from 'effect'
import { authorsOf, stepsSince } from '../checkpoints/authors.ts'
import { type Span, spansOfTask } from '../checkpoints/rows.ts'
import { deriveSnapshot } from '../snapshots/convert.ts'
import { type Edit, editsBetween, rawEdits } from '../snapshots/diff.ts'
import { takeSnapshot } from '../snapshots/snapshot.ts'
import type { TaskFiles } from './files.ts'

/**
 * A task's work in a folder that it shares with the user: the files that its turns touched, each from just before the
 * first of them. With `until`, the work as it was after that span.
 */
export const workInFolder = Effect.fnUntraced(function* (
  { task, site }: TaskFiles,
  until?: { span: Span; files: string },
) {
  const to = until?.files ?? (yield* takeSnapshot(site))
  const spans = (yield* spansOfTask(task.id, site.root)).filter(({ id }) => id <= (until?.span.id ?? Infinity))
  const steps = yield* stepsSince(site, spans, to)
  const first = spans[0]?.before ?? to

  const [own, foreign] = [new Set<string>(), new Set<string>()]
  const stored: Edit[] = []
  for (const { by, from, paths } of steps) {
    const isOwn = by === 'session' || by === 'both'
    const late = new Set(isOwn ? paths.filter((path) => !own.has(path) && foreign.has(path)) : [])
    if (late.size > 0) stored.push(...(yield* rawEdits(site, first, from)).filter(({ path }) => late.has(path)))
    for (const path of paths) (isOwn ? own : foreign).add(path)
  }
  const from = yield* deriveSnapshot(site, first, { stored })
  const edits = (yield* editsBetween(site, from, to)).filter(({ path }) => own.has(path))
  return { from, to, edits, authors: authorsOf(steps) }
})
