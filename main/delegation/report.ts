import { Effect } from 'effect'
import { isFinished, type Task } from '../../common/tasks.ts'
import { SessionStore } from '../history/index.ts'
import { Sessions } from '../sessions/index.ts'
import { Tasks } from '../tasks/index.ts'
import { abridge, changesOf, taskOf } from '../workspace/index.ts'
import type { Delegation } from './rows.ts'

const ANSWER_LIMIT = 8000
const CHECK_OUTPUT_LIMIT = 3000
const FILES_LISTED = 100

export const isUnderWay = ({ state }: Task): boolean =>
  state === 'working' || state === 'waiting' || state === 'landing'

/** Why the agent did not get to the end of its work, if it did not. */
const problemOf = Effect.fnUntraced(function* (sessionId: string) {
  const result = yield* (yield* Sessions).lastResult(sessionId)
  if (result && 'failure' in result && result.failure) return result.failure.message
  if (result?.outcome === 'answered')
    return result.reason === 'end_turn' ? undefined : `It ended early: ${result.reason}.`
  return (yield* (yield* SessionStore).get(sessionId)).outcome === 'end_turn' ? undefined : 'It was stopped.'
})

/** What the agent that started a task is told of it. */
export const reportOn = Effect.fnUntraced(function* ({ task: id, minder }: Delegation) {
  const task = yield* (yield* Tasks).get(id)
  const { agent, state, sessionId, check, waiting } = task
  const known = { id, agent, session: sessionId }
  if (minder !== null || isUnderWay(task)) {
    // The time also keeps a row of waits from looking like a loop.
    const elapsed = `It began ${Math.round((Date.now() - task.createdAt) / 1000)} s ago.`
    const why = waiting?.reason === 'answer' ? 'It waits for the user to answer.' : waiting?.message
    const note = ['It is still working.', why, elapsed, 'Call wait_for_tasks again.'].filter(Boolean).join(' ')
    return { ...known, state: waiting ? 'waiting' : 'working', note }
  }

  const files = isFinished(task) ? [] : (yield* changesOf(yield* taskOf(id))).files
  return {
    ...known,
    state,
    problem: task.problem?.message ?? (yield* problemOf(sessionId)),
    answer: abridge(yield* (yield* Sessions).lastAnswer(sessionId), ANSWER_LIMIT),
    files: files.slice(0, FILES_LISTED).map(({ path, status, added, removed }) => ({ path, status, added, removed })),
    moreFiles: files.length > FILES_LISTED ? files.length - FILES_LISTED : undefined,
    check: check && {
      command: check.command,
      status: check.status,
      // A check that the sandbox refused is the user's to put right.
      output: check.status === 'failed' ? check.output.slice(-CHECK_OUTPUT_LIMIT) : undefined,
    },
  }
})
