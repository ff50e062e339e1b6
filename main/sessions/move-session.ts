import { Effect } from 'effect'
import { WeftError } from '../../common/errors.ts'
import { Agents } from '../agents/index.ts'
import { SessionStore } from '../history/index.ts'
import { existingFolder, Sessions } from './sessions.ts'

interface Move {
  readonly sessionId: string
  readonly cwd?: string | undefined
  readonly agent?: string | undefined
}

export const folderExists = (path: string): Effect.Effect<boolean> => Effect.isSuccess(existingFolder(path))

/** Gives a session another folder or agent. The agent starts afresh there, and so is told what happened before. */
export const moveSession = Effect.fnUntraced(function* ({ sessionId, cwd, agent }: Move) {
  const store = yield* SessionStore
  const folder = cwd === undefined ? undefined : yield* existingFolder(cwd)
  if (folder && (yield* store.get(sessionId)).worktree) {
    return yield* new WeftError({ message: 'A session that has a worktree cannot be given another folder.' })
  }
  if (agent !== undefined && (yield* (yield* Agents).require(agent)).demo) {
    return yield* new WeftError({ message: 'The tour follows a script, and cannot take a session over.' })
  }
  yield* (yield* Sessions).close(sessionId)
  yield* store.lease(sessionId)
  yield* store.update(sessionId, {
    ...(folder && { cwd: folder, project: folder }),
    ...(agent && { agent, choices: undefined }),
  })
}, Effect.scoped)
