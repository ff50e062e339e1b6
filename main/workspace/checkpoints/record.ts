import { Effect } from 'effect'
import { WeftError } from '../../../common/errors.ts'
import { applyEdits } from '../snapshots/apply.ts'
import { type Edit, editsBetween, rawEdits } from '../snapshots/diff.ts'
import { takeSnapshot } from '../snapshots/snapshot.ts'
import type { Site } from '../snapshots/store.ts'
import { closeSpan, dropSpan, openSpan } from './rows.ts'

/** Ends a span with the files as they are now. Hold the store's lock. */
export const endSpan = Effect.fnUntraced(function* (site: Site, { id, before }: { id: number; before: string }) {
  const after = yield* takeSnapshot(site)
  const edits = yield* editsBetween(site, before, after)
  yield* closeSpan(
    id,
    after,
    edits.map(({ path }) => path),
  )
  return { after, edits }
})

/** Changes files on Weft's own account, behind a checkpoint that undoes it. Gives that checkpoint. Hold the store's lock. */
export const applyUndoably = Effect.fnUntraced(function* (
  site: Site,
  span: Parameters<typeof openSpan>[1],
  edits: readonly Edit[],
) {
  const id = yield* openSpan(site, span)
  yield* Effect.tapError(applyEdits(site, edits), () => dropSpan(id))
  yield* closeSpan(
    id,
    yield* takeSnapshot(site),
    edits.map(({ path }) => path),
  )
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
