import { Effect, Stream } from 'effect'
import type { SessionRecord } from '../../common/sessions.ts'
import type { WorkspaceState } from '../../common/workspace.ts'
import { Database } from '../storage/database.ts'
import { listCheckpoints, WORKSPACE_TOPIC } from './checkpoints/rows.ts'
import { filesOfSession } from './tasks/files.ts'
import { taskOf } from './tasks/rows.ts'
import { worktreeOf } from './worktrees/rows.ts'
import { stateOf } from './worktrees/worktrees.ts'

/** A session's worktree and checkpoints, now and whenever any process changes them. */
export const watchWorkspace = Effect.fnUntraced(function* (session: SessionRecord) {
  const whyOff = Effect.match(
    Effect.flatMap(taskOf(session.id), (task) => filesOfSession(task, session)),
    {
      onFailure: ({ message }) => message,
      onSuccess: () => undefined,
    },
  )
  let off = yield* whyOff
  const read = Effect.gen(function* () {
    const worktree = yield* worktreeOf(session)
    const checkpoints = yield* listCheckpoints(session.id)
    if (off !== undefined && checkpoints.length > 0) off = yield* whyOff
    const state: WorkspaceState = { off, checkpoints, worktree: worktree && stateOf(worktree) }
    return state
  })
  return (yield* Database).commits(WORKSPACE_TOPIC).pipe(
    Stream.mapEffect(() => read),
    Stream.changesWith((a, b) => JSON.stringify(a) === JSON.stringify(b)),
  )
}, Stream.unwrap)
