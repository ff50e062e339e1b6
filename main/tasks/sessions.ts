import { Effect } from 'effect'
import { type NewSession, Sessions } from '../sessions/index.ts'
import { folderIn, joinTask, type Worktree } from '../workspace/index.ts'

/** Makes a session that works in a task's worktree. */
export const createSessionIn = Effect.fnUntraced(function* (worktree: Worktree, request: NewSession, review = false) {
  const { root, branch, project, task } = worktree
  const session = yield* (yield* Sessions).create({
    ...request,
    cwd: folderIn(worktree),
    project,
    worktree: { root, branch },
  })
  yield* joinTask(task, session.id, review)
  return session
})
