import { Effect } from 'effect'
import { WeftError } from '../../../common/errors.ts'
import type { SessionRecord } from '../../../common/sessions.ts'
import { type Author, type ChangeSet, pathsOf } from '../../../common/workspace.ts'
import { Sites } from '../sites.ts'
import { describeEdits, type Edit, editsBetween } from '../snapshots/diff.ts'
import type { Site } from '../snapshots/store.ts'
import { filesOfSession, originOf, present, type TaskFiles } from '../tasks/files.ts'
import { keepShown, taskOf } from '../tasks/rows.ts'
import { authorOfFile } from './authors.ts'
import { spansOfTask, spanWithId } from './rows.ts'

export const changeSet = Effect.fnUntraced(function* (
  site: Site,
  { from, to, edits }: { from: string; to: string; edits: readonly Edit[] },
  authors?: ReadonlyMap<string, Author | 'check'>,
) {
  const files = (yield* describeEdits(site, from, to, edits)).map((file) => ({
    ...file,
    author: authors ? authorOfFile(authors, pathsOf(file)) : 'session',
  }))
  const changes: ChangeSet = { root: site.root, from, to, files }
  return changes
})

/** A checkpoint of a session's task, the later ones in the same work tree, and that work tree. A keep is in the user's. */
export const locateCheckpoint = Effect.fnUntraced(function* (session: SessionRecord, id: number) {
  const task = yield* taskOf(session.id)
  const span = yield* spanWithId(id)
  if (!span || !task.sessions.includes(span.sessionId)) {
    return yield* new WeftError({ message: `This session has no checkpoint ${id}.` })
  }
  const own = yield* filesOfSession(
    task,
    span.root === task.worktree?.root ? { ...session, worktree: task.worktree } : session,
  )
  const files: TaskFiles =
    span.root === own.site.root ? own : { task, site: { ...originOf(own.site), root: span.root } }
  return { span, files, spans: (yield* spansOfTask(task.id, span.root)).filter((each) => each.id >= id) }
})

/** What changed after one checkpoint. */
export const changesAfter = Effect.fnUntraced(function* (session: SessionRecord, checkpoint: number) {
  const { span, spans, files } = yield* locateCheckpoint(session, checkpoint)
  const { task, site } = files
  const now = (yield* Sites).reading(site)(Effect.tap(present(files), (id) => keepShown(task, site, id)))
  const to = span.after ?? spans[1]?.before ?? (yield* now)
  return yield* changeSet(site, { from: span.before, to, edits: yield* editsBetween(site, span.before, to) })
})
