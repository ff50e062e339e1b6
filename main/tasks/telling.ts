import { Effect } from 'effect'
import { Sessions } from '../sessions/index.ts'
import { abridge, authorOf, taskOf } from '../workspace/index.ts'

/**
 * Files have gone back to an earlier state. The transcript shows that, so that a hand-off tells of it too, and the agent
 * hears of it ahead of its next prompt, since it remembers the files as it left them.
 */
export const tellOfRewind = Effect.fnUntraced(function* (sessionId: string, title: string, paths: readonly string[]) {
  const sessions = yield* Sessions
  const names = abridge(paths.join(', '), 2000)
  const description = `These files went back to an earlier state: ${names}`
  for (const id of new Set([sessionId, authorOf(yield* taskOf(sessionId))])) {
    yield* sessions.show(id, { kind: 'notice', severity: 'info', title, description, inAccount: true })
    yield* sessions.note(
      id,
      `The user has put these files back to an earlier state, so read them again before you rely on them: ${names}`,
    )
  }
})
