import { Effect } from 'effect'
import type { SessionRecord } from '../../../common/sessions.ts'
import { Sites } from '../sites.ts'
import { takeSnapshot } from '../snapshots/snapshot.ts'
import { slugOf } from '../worktrees/branch-name.ts'
import { renameBranch } from '../worktrees/renaming.ts'
import { updateWorktree } from '../worktrees/rows.ts'
import { filesInWorktree, type WorktreeFiles } from './files.ts'
import { taskOf, updateTask } from './rows.ts'
import { readWork } from './work.ts'

/** A task that was made before its prompt was written gets its branch's name from that prompt. */
const nameBranch = Effect.fnUntraced(function* (files: WorktreeFiles, prompt: string) {
  const branch = files.worktree.branch.replace(/[^/]+$/, (old) => slugOf(prompt) || old)
  if (branch !== files.worktree.branch) yield* renameBranch(files, branch)
})

/** After a squash in a terminal the branch still holds the landed work, so new work must be counted from its files. */
const startAfterSquash = Effect.fnUntraced(function* (files: WorktreeFiles, version: string) {
  const work = yield* readWork(files)
  if (work.files !== version || work.start === version) return
  const start = { base: work.base.tree, files: version, at: Date.now() }
  yield* (yield* Sites).reading(files.site)(
    Effect.flatMap(takeSnapshot(files.site), (snapshot) =>
      updateWorktree(files.site.root, { start, snapshots: { start: snapshot } }),
    ),
  )
})

/** What a new turn means for its task. The worktree, if the session has one, is on disk. */
export const beginWork = Effect.fnUntraced(function* (session: SessionRecord, prompt: string) {
  const task = yield* taskOf(session.id)
  const { outcome, problem } = task
  const isAuthor = !task.reviews.includes(session.id)
  if (isAuthor && problem) yield* updateTask(task.id, { problem: undefined })
  if (isAuthor && outcome && task.worktree) yield* updateTask(task.id, { intent: prompt, message: undefined })
  if (!session.worktree || !task.worktree) return
  const files = yield* filesInWorktree(task)
  if (files.worktree.unnamed) yield* Effect.ignore(nameBranch(files, prompt))
  if (!files.worktree.worked || files.worktree.unnamed || (isAuthor && files.worktree.outcome)) {
    yield* updateWorktree(files.site.root, { worked: true, unnamed: undefined, outcome: undefined })
  }
  if (outcome?.kind === 'landed' && !outcome.byWeft) yield* Effect.ignore(startAfterSquash(files, outcome.version))
})
