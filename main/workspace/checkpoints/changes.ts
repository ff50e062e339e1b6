import { Effect } from 'effect'
import { WeftError } from '../../../common/errors.ts'
import type { SessionRecord } from '../../../common/sessions.ts'
import { type Author, type ChangeSet, pathsOf } from '../../../common/workspace.ts'
import { filesOfSession, present, type SessionFiles } from '../session-files.ts'
import { Sites } from '../sites.ts'
import { describeEdits, type Edit, editsBetween } from '../snapshots/diff.ts'
import type { Site } from '../snapshots/store.ts'
import type { Worktree } from '../worktrees/rows.ts'
import { authorOf, authorsOf, ownSpans, stepsSince } from './authors.ts'
import { spansOf } from './rows.ts'

export const changeSet = Effect.fnUntraced(function* (
  site: Site,
  { from, to, edits }: { from: string; to: string; edits: readonly Edit[] },
  authors?: ReadonlyMap<string, Author | 'check'>,
) {
  const files = (yield* describeEdits(site, from, to, edits)).map((file) => ({
    ...file,
    author: authors ? authorOf(authors, pathsOf(file)) : 'session',
  }))
  const changes: ChangeSet = { root: site.root, from, to, files }
  return changes
})

/**
 * The session's work up to now: in a worktree everything since it began, or since the snapshot `since`; in a shared
 * folder, the files that its turns touched. New files that only a check wrote are `reports`, and no part of it. Hold the store's lock.
 */
export const workOf = Effect.fnUntraced(function* (session: SessionRecord, files: SessionFiles, since?: string) {
  const { site, worktree } = files
  const to = yield* present(files)
  const spans = yield* ownSpans(session, files)
  const from = since ?? worktree?.snapshots.start ?? spans[0]?.before ?? to
  const authors = authorsOf(yield* stepsSince(site, spans, to))
  const all = yield* editsBetween(site, from, to)
  if (!worktree) {
    const edits = all.filter(({ path }) => (authors.get(path) ?? 'others') !== 'others')
    return { from, to, edits, authors, reports: [] }
  }
  const { start } = worktree.snapshots
  const reports = (from === start ? all : yield* editsBetween(site, start, to))
    .filter(({ path, before }) => !before && authors.get(path) === 'check')
    .map(({ path }) => path)
  const isReport = new Set(reports)
  return { from, to, edits: all.filter(({ path }) => !isReport.has(path)), authors, reports }
})

/** What changed while a worktree's set-up or a check ran, and is left out of its work. It may be the user's doing. */
export const setAside = Effect.fnUntraced(function* (site: Site, { snapshots }: Worktree, reports: readonly string[]) {
  const { start, unprepared = start } = snapshots
  return [...new Set([...(yield* editsBetween(site, unprepared, start)).map(({ path }) => path), ...reports])]
})

/** A checkpoint, the session's later ones in the same work tree, and that work tree. A keep happens in the user's. */
export const locateCheckpoint = Effect.fnUntraced(function* (session: SessionRecord, id: number) {
  const all = yield* spansOf(session.id)
  const span = all.find((each) => each.id === id)
  if (!span) return yield* new WeftError({ message: `This session has no checkpoint ${id}.` })
  const own = yield* filesOfSession(session)
  const files: SessionFiles = span.root === own.site.root ? own : { site: { ...own.site, root: span.root } }
  return { span, files, spans: all.filter((each) => each.id >= id && each.root === span.root) }
})

export const changesOf = Effect.fnUntraced(function* (session: SessionRecord, checkpoint?: number) {
  const sites = yield* Sites
  if (checkpoint === undefined) {
    const files = yield* filesOfSession(session)
    const work = yield* sites.locked(files.site)(workOf(session, files))
    return yield* changeSet(files.site, work, work.authors)
  }
  const { span, spans, files } = yield* locateCheckpoint(session, checkpoint)
  const to = span.after ?? spans[1]?.before ?? (yield* sites.locked(files.site)(present(files)))
  return yield* changeSet(files.site, {
    from: span.before,
    to,
    edits: yield* editsBetween(files.site, span.before, to),
  })
})
