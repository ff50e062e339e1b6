import { Effect } from 'effect'
import { WeftError } from '../../../common/errors.ts'
import { applyEdits } from '../snapshots/apply.ts'
import { type Edit, editsBetween, rawEdits } from '../snapshots/diff.ts'
import { takeSnapshot } from '../snapshots/snapshot.ts'
import type { Site } from '../snapshots/store.ts'
import { closeSpan, dropSpan, lastSpanBeside, type NewSpan, openSpan } from './rows.ts'

const pathsOf = (edits: readonly Edit[]): string[] => edits.map(({ path }) => path)

/** Opens a span, and notes what has changed since the task's last one, so that nobody has to ask git again. */
export const beginSpan = Effect.fnUntraced(function* (site: Site, span: NewSpan) {
  const last = yield* lastSpanBeside(span.sessionId, site.root)
  const gap = last ? yield* editsBetween(site, last.after ?? last.before, span.before) : []
  return yield* openSpan(site, span, pathsOf(gap))
})

/** Ends a span with the files as they are now. Keep the store from being swept. */
export const endSpan = Effect.fnUntraced(function* (
  site: Site,
  { id, before }: { id: number; before: string },
  head?: string,
) {
  const after = yield* takeSnapshot(site)
  const edits = yield* editsBetween(site, before, after)
  yield* closeSpan(id, after, pathsOf(edits), head)
  return { after, edits }
})

/** Changes files on Weft's own account, behind a checkpoint that undoes it. Gives that checkpoint. Hold the store's lock. */
export const applyUndoably = Effect.fnUntraced(function* (site: Site, span: NewSpan, edits: readonly Edit[]) {
  const id = yield* beginSpan(site, span)
  yield* Effect.tapError(applyEdits(site, edits), () => dropSpan(id))
  yield* closeSpan(id, yield* takeSnapshot(site), pathsOf(edits))
  return id
}, Effect.uninterruptible)

/** Fails when one of `paths` is no longer as the user saw it. */
export const requireUnchanged = Effect.fnUntraced(function* (
  site: Site,
  seen: string,
  now: string,
  paths: ReadonlySet<string>,
) {
  const changed = (yield* rawEdits(site, seen, now)).find(({ path }) => paths.has(path))
  if (changed) {
    return yield* new WeftError({
      message: `${changed.path} has changed since this was shown, so nothing was done. Look at it again.`,
    })
  }
})
