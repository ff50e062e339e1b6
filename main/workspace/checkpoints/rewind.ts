import { Effect } from 'effect'
import { WeftError } from '../../../common/errors.ts'
import type { SessionRecord } from '../../../common/sessions.ts'
import type { RewindPlan } from '../../../common/workspace.ts'
import { onDisk } from '../disk.ts'
import { filesOfSession, present, requireIdle, type SessionFiles } from '../session-files.ts'
import { Sites } from '../sites.ts'
import { obstructed } from '../snapshots/apply.ts'
import { editsBetween } from '../snapshots/diff.ts'
import { updateWorktree, worktreeOf } from '../worktrees/rows.ts'
import { Worktrees } from '../worktrees/worktrees.ts'
import { authorsOf, stepsSince } from './authors.ts'
import { changeSet, locateCheckpoint } from './changes.ts'
import { applyUndoably, requireUnchanged } from './record.ts'
import { listCheckpoints, type Span } from './rows.ts'

export const checkpointAt = Effect.fnUntraced(function* (session: SessionRecord, item: number) {
  yield* filesOfSession(session)
  const found = (yield* listCheckpoints(session.id)).find((checkpoint) => checkpoint.item === item)
  return found ?? (yield* new WeftError({ message: 'No checkpoint was taken before this turn.' }))
})

const survey = Effect.fnUntraced(function* (files: SessionFiles, span: Span, spans: readonly Span[]) {
  const from = yield* present(files)
  const edits = yield* editsBetween(files.site, from, span.before)
  return { from, to: span.before, edits, authors: authorsOf(yield* stepsSince(files.site, spans, from)) }
})

/** What going back to a checkpoint would do to each file, and whose work that would replace. */
export const planRewind = Effect.fnUntraced(function* (session: SessionRecord, checkpoint: number) {
  const { span, spans, files } = yield* locateCheckpoint(session, checkpoint)
  const { site } = files
  const found = yield* (yield* Sites).locked(site)(survey(files, span, spans))
  const blocked = yield* onDisk(() => obstructed(site.root, found.edits))
  const edits = found.edits.filter(({ path }) => !blocked.includes(path))
  const plan: RewindPlan = { ...(yield* changeSet(site, { ...found, edits }, found.authors)), blocked }
  return plan
})

/** Gives the checkpoint that undoes it, and whether the files were the session's own and not a keep in the user's folder. */
export const rewind = Effect.fnUntraced(function* (
  session: SessionRecord,
  { checkpoint, seen, paths }: { checkpoint: number; seen: string; paths: readonly string[] },
) {
  const worktree = yield* worktreeOf(session)
  yield* requireIdle(worktree?.sessions ?? [session.id])
  if ((yield* locateCheckpoint(session, checkpoint)).files.worktree?.phase === 'closed' && worktree) {
    yield* (yield* Worktrees).ready(worktree.root)
  }
  const { span, spans, files } = yield* locateCheckpoint(session, checkpoint)
  const { site } = files
  const chosen = new Set(paths)

  return yield* Effect.gen(function* () {
    const { from, edits: all, authors } = yield* survey(files, span, spans)
    yield* requireUnchanged(site, seen, from, chosen)
    const edits = all.filter(({ path }) => chosen.has(path))
    if (edits.length === 0) return yield* new WeftError({ message: 'Those files are already as they were then.' })
    const [blocked] = yield* onDisk(() => obstructed(site.root, edits))
    if (blocked) {
      return yield* new WeftError({
        message: `${blocked} cannot come back while another file is in its way. Nothing was changed.`,
      })
    }
    // Work that is taken out of the user's folder again is in the worktree alone.
    if (worktree && !files.worktree) {
      yield* updateWorktree(worktree.root, { outcome: undefined, snapshots: { kept: undefined, landed: undefined } })
    }
    const label = span.kind === 'turn' ? `Rewind to before “${span.label}”` : `Undo of a ${span.kind}`
    const overwritten = edits.map(({ path }) => path).filter((path) => authors.get(path) !== 'session')
    const undo = yield* applyUndoably(
      site,
      { sessionId: session.id, kind: 'rewind', label, before: from, overwritten },
      edits,
    )
    return { undo, own: !worktree || files.worktree !== undefined }
  }).pipe((yield* Sites).locked(site))
})
