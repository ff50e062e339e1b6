import { basename, join } from 'node:path'
import { Effect } from 'effect'
import { WeftError } from '../../../common/errors.ts'
import type { SessionRecord } from '../../../common/sessions.ts'
import type { Author, RewindPlan } from '../../../common/workspace.ts'
import { CLOCK_TICK_MS, onDisk, statOf } from '../disk.ts'
import { unkeep } from '../landing/keep.ts'
import { Sites } from '../sites.ts'
import { obstructed } from '../snapshots/apply.ts'
import { deriveSnapshot } from '../snapshots/convert.ts'
import { describeEdits, type Edit, editsBetween } from '../snapshots/diff.ts'
import { planMerge } from '../snapshots/merge.ts'
import { takeSnapshot, uncoveredIn } from '../snapshots/snapshot.ts'
import type { Site } from '../snapshots/store.ts'
import { filesOfSession, originOf, present, requireIdle } from '../tasks/files.ts'
import { upToDate } from '../tasks/measure.ts'
import { keepShown, taskOf } from '../tasks/rows.ts'
import { updateWorktree } from '../worktrees/rows.ts'
import { Worktrees } from '../worktrees/worktrees.ts'
import { authorsOf, stepsSince } from './authors.ts'
import { changeSet, locateCheckpoint } from './changes.ts'
import { applyUndoably, requireUnchanged } from './record.ts'
import { listCheckpoints, type Span } from './rows.ts'

type Located = Effect.Success<ReturnType<typeof locateCheckpoint>>

interface Survey {
  readonly from: string
  readonly to: string
  readonly edits: readonly Edit[]
  readonly authors: ReadonlyMap<string, Author | 'check'>
  /** Files that must stay as they are, and files to be removed that may be the last copy of something. */
  readonly blocked: readonly string[]
  readonly doubtful: readonly string[]
}

export const checkpointAt = Effect.fnUntraced(function* (session: SessionRecord, item: number) {
  yield* filesOfSession(yield* taskOf(session.id), session)
  const found = (yield* listCheckpoints(session.id)).find((checkpoint) => checkpoint.item === item)
  return found ?? (yield* new WeftError({ message: 'No checkpoint was taken before this turn.' }))
})

/**
 * A checkpoint has no copy of an ignored file. If one was moved to where checkpoints see it, it looks new, and going back
 * would remove it without bringing the original back.
 */
const lastCopies = Effect.fnUntraced(function* (site: Site, span: Span, from: string, edits: readonly Edit[]) {
  if (edits.every(({ after }) => after)) return { certain: [], possible: [] }
  const removed = (yield* describeEdits(site, from, span.before, edits))
    .filter(({ status }) => status === 'deleted')
    .map(({ path }) => path)
  const vanished = (yield* uncoveredIn(site, span.before)).filter((path) => !statOf(join(site.root, path)))
  const names = new Set(vanished.map((path) => basename(path)))
  const isOld = (path: string): boolean => {
    const stats = statOf(join(site.root, path))
    return stats !== undefined && Math.max(stats.birthtimeMs, stats.mtimeMs) < span.startedAt - CLOCK_TICK_MS
  }
  return {
    certain: removed.filter((path) => isOld(path) || names.has(basename(path))),
    possible: vanished.length > 0 ? removed : [],
  }
})

const surveyInPlace = Effect.fnUntraced(function* ({ span, spans, files }: Located, session: SessionRecord) {
  const { site } = files
  const from = yield* present(files)
  const edits = yield* editsBetween(site, from, span.before)
  const authors = authorsOf(yield* stepsSince(site, spans, from, span.kind === 'turn' ? session.id : undefined))
  const { certain, possible } = yield* lastCopies(site, span, from, edits)
  const blocked = [...certain, ...(yield* onDisk(() => obstructed(site.root, edits)))]
  const survey: Survey = { from, to: span.before, edits, authors, blocked, doubtful: possible }
  return survey
})

/** Once work has been kept or has landed, going back takes the later turns' changes out of the user's folder. */
const surveyInFolder = Effect.fnUntraced(function* ({ span, spans, files }: Located) {
  const folder = originOf(files.site)
  const turns = spans.filter(({ kind }) => kind === 'turn')
  const touched = new Set(turns.flatMap(({ paths }) => paths))
  const base = turns.at(-1)?.after ?? (yield* present(files))
  const back = (yield* editsBetween(folder, base, span.before)).filter(({ path }) => touched.has(path))
  const from = yield* takeSnapshot(folder)
  const { edits, conflicts } = yield* planMerge(folder, { base, ours: from, theirs: span.before }, back)
  const to = yield* deriveSnapshot(folder, from, { stored: edits })
  const authors = new Map(edits.map(({ path }) => [path, 'session' as const]))
  const survey: Survey = { from, to, edits, authors, blocked: conflicts.map(({ path }) => path), doubtful: [] }
  return survey
})

const locate = Effect.fnUntraced(function* (session: SessionRecord, checkpoint: number) {
  yield* upToDate(yield* taskOf(session.id))
  const located = yield* locateCheckpoint(session, checkpoint)
  const { task, site, worktree } = located.files
  const hasLeft =
    worktree !== undefined && task.outcome !== undefined && !(task.outcome.kind === 'kept' && task.outcome.taken)
  return {
    ...located,
    hasLeft,
    site: hasLeft ? originOf(site) : site,
    survey: hasLeft ? surveyInFolder(located) : surveyInPlace(located, session),
  }
})

/** What going back to a checkpoint would do to each file, and whose work that would replace. */
export const planRewind = Effect.fnUntraced(function* (session: SessionRecord, checkpoint: number) {
  const { files, site, survey, hasLeft } = yield* locate(session, checkpoint)
  const sites = yield* Sites
  const shown = Effect.tap(survey, ({ from, to }) => keepShown(files.task, site, from, to))
  const { blocked, ...found } = yield* hasLeft ? sites.locked(site)(shown) : sites.reading(site)(shown)
  const edits = found.edits.filter(({ path }) => !blocked.includes(path))
  const plan: RewindPlan = { ...(yield* changeSet(site, { ...found, edits }, found.authors)), blocked }
  return plan
})

/** Gives the checkpoint that undoes it, and its label. */
export const rewind = Effect.fnUntraced(function* (
  session: SessionRecord,
  { checkpoint, seen, paths }: { checkpoint: number; seen: string; paths: readonly string[] },
) {
  const first = yield* locate(session, checkpoint)
  yield* requireIdle(first.files.task)
  if (first.files.worktree?.phase === 'closed' && !first.hasLeft) yield* (yield* Worktrees).ready(first.files.worktree)
  const { span, files, site, survey } = yield* locate(session, checkpoint)
  const chosen = new Set(paths)

  return yield* Effect.gen(function* () {
    const { from, edits: all, authors, doubtful, ...found } = yield* survey
    yield* requireUnchanged(site, seen, from, chosen)
    const edits = all.filter(({ path }) => chosen.has(path))
    if (edits.length === 0) return yield* new WeftError({ message: 'Those files are already as they were then.' })
    const blocked =
      found.blocked.find((path) => chosen.has(path)) ?? (yield* onDisk(() => obstructed(site.root, edits)))[0]
    if (blocked) {
      return yield* new WeftError({
        message: `${blocked} cannot go back without the loss of a file that no checkpoint holds. Nothing was changed.`,
      })
    }
    if (span.kind === 'keep') yield* unkeep(files.task)
    // The user's uncommitted work may come back with these files, and must then be subtracted again.
    const start = site.root === span.root ? files.worktree?.start : undefined
    if (start?.subtracted && files.worktree?.carried.some((path) => chosen.has(path))) {
      yield* updateWorktree(site.root, { start: { ...start, subtracted: false } })
    }
    const label = span.kind === 'turn' ? `Rewind to before “${span.label}”` : `Undo of a ${span.kind}`
    const overwritten = edits
      .map(({ path }) => path)
      .filter((path) => authors.get(path) !== 'session' || doubtful.includes(path))
    const restores = site.root === span.root ? checkpoint : undefined
    const undo = yield* applyUndoably(
      site,
      { sessionId: session.id, kind: 'rewind', label, before: from, overwritten, restores },
      edits,
    )
    return { undo, label }
  }).pipe((yield* Sites).locked(site))
})
