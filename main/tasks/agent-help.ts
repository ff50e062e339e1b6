import { Effect } from 'effect'
import { WeftError } from '../../common/errors.ts'
import type { TurnResult } from '../../common/turns.ts'
import { Journal } from '../history/index.ts'
import { Sessions } from '../sessions/index.ts'
import {
  abridge,
  authorOf,
  currentTasks,
  type StoredCheck,
  targetCommits,
  type TaskRecord,
  updateTask,
} from '../workspace/index.ts'

const INTENT_LIMIT = 1500
const OUTPUT_LIMIT = 12_000
const SESSIONS_SEARCHED = 200

function whyNotDone(result: Exclude<TurnResult, { outcome: 'answered' }>): WeftError {
  if ('failure' in result && result.failure) {
    return new WeftError({ ...result.failure, message: `The task's agent could not help: ${result.failure.message}` })
  }
  return new WeftError({ message: "The task's agent was stopped." })
}

/** Gives the task's agent a prompt of Weft's, and waits until it has done with it. Interrupting that stops the agent. */
export const askAgent = Effect.fnUntraced(function* (task: TaskRecord, text: string) {
  const sessions = yield* Sessions
  const id = authorOf(task)
  const result = yield* sessions.prompt(id, [{ type: 'text', text }], { automatic: true }).pipe(
    Effect.tap((asked) => updateTask(task.id, { asked })),
    Effect.flatMap((turnId) => sessions.awaitTurn(id, turnId)),
    Effect.tap(() => sessions.idle(id)),
    Effect.onInterrupt(() => Effect.andThen(sessions.stop(id), sessions.idle(id))),
  )
  if (result.outcome !== 'answered') return yield* whyNotDone(result)
})

/** What the user asked of a task at first, or when it went on after landing. */
export const intentOf = Effect.fnUntraced(function* ({ intent, sessions: [first = ''] }: TaskRecord) {
  if (intent) return abridge(intent, INTENT_LIMIT)
  const prompts = yield* Effect.orElseSucceed((yield* Journal).prompts(first), () => [])
  return abridge(prompts.at(-1)?.text ?? '', INTENT_LIMIT)
})

export const quoted = (text: string): string => text.trim().replace(/^/gm, '> ')

/** Why the other side changed the files: the target's commit messages, and the prompts of the tasks behind them. */
const otherIntents = Effect.fnUntraced(function* (task: TaskRecord, paths: readonly string[], fromFolder: boolean) {
  const commits = yield* Effect.orElseSucceed(targetCommits(task, paths), () => [])
  const neighbours = (yield* currentTasks(SESSIONS_SEARCHED)).filter(
    ({ worktree }) => worktree?.origin === task.worktree?.origin,
  )
  const behind = neighbours.filter(({ id, outcome, measure }) =>
    outcome?.kind === 'landed'
      ? commits.some(({ commit }) => commit === outcome.commit)
      : fromFolder && outcome && id !== task.id && measure?.paths.some((path) => paths.includes(path)),
  )
  const prompts = yield* Effect.forEach(behind, intentOf)
  const messages = commits.map(({ message }) => abridge(message, INTENT_LIMIT))
  // A task's commit message is often its prompt.
  return [...prompts.filter((prompt) => !messages.some((message) => message.includes(prompt.trim()))), ...messages]
})

const listOf = (paths: readonly string[]): string => abridge(paths.map((path) => `- ${path}`).join('\n'), 4000)

const HOW_TO_RESOLVE =
  'Resolve each conflict so that what both sides meant still holds, and remove the conflict markers. A file without markers was deleted on one side or is binary: put it right, and then run git add or git rm on it. Do not abort the merge. You need not commit.'

/** `source` is the branch that was merged in, or else it was the user's folder. */
export const conflictPrompt = Effect.fnUntraced(function* (
  task: TaskRecord,
  paths: readonly string[],
  source?: string,
) {
  const own = yield* intentOf(task)
  const others = yield* otherIntents(task, paths, source === undefined)
  return [
    `Weft merged ${source ?? "the user's folder"} into your worktree, and these files have a conflict (paths start at ${task.worktree?.root}):`,
    listOf(paths),
    ...(own ? [`Your task was:\n${quoted(own)}`] : []),
    ...(others.length > 0 ? [`The other side was meant to do this:\n${others.map(quoted).join('\n\n')}`] : []),
    HOW_TO_RESOLVE,
  ].join('\n\n')
})

export const unresolvedPrompt = (paths: readonly string[]): string =>
  `These files still have a conflict:\n\n${listOf(paths)}\n\n${HOW_TO_RESOLVE}`

/** Test runners pad their tables with spaces, which would crowd out the output that matters. */
const withoutPadding = (output: string): string =>
  output
    .split('\n')
    .map((line) => line.trimEnd())
    .join('\n')

export const failurePrompt = ({ command, exitCode, output }: StoredCheck, merged?: string): string =>
  [
    `Weft ran the project's check, ${command}, ${merged ? `on your work together with the latest ${merged}, which is now in your worktree` : 'on your work'}. It failed with exit status ${exitCode}. The end of its output:`,
    quoted(withoutPadding(output).slice(-OUTPUT_LIMIT) || '(none)'),
    'Find the cause and fix it. Do not weaken the check. Weft runs it again when you have finished.',
  ].join('\n\n')
