import { Effect } from 'effect'
import { WeftError } from '../../common/errors.ts'
import type { LandingStep, LandResult } from '../../common/tasks.ts'
import { isAlive, ownIdentity } from '../processes/index.ts'
import { Sessions } from '../sessions/index.ts'
import * as workspace from '../workspace/index.ts'
import { listed, type TaskRecord, taskOf, type Updated, updateTask, type Worktree } from '../workspace/index.ts'
import { askAgent, conflictPrompt, unresolvedPrompt } from './agent-help.ts'
import { MOST_MENDS, refusal, runCheck, sendFailure, settingsFor } from './checking.ts'
import { messageFor } from './message.ts'

/** How often in a row the agent is asked about one conflict, and how often Land starts over because something moved. */
const MOST_RESOLVES = 2
const MOST_RESTARTS = 8

export interface LandOptions {
  readonly message?: string
  readonly target?: string
  readonly keepCommits?: boolean
}

export const setStep = (id: string, step: LandingStep): ReturnType<typeof updateTask> =>
  updateTask(id, { landing: { step, runner: ownIdentity() }, problem: undefined })

/** An agent must not stay in a folder that goes. The next prompt brings both back. */
export const releaseAgents = Effect.fnUntraced(function* ({ sessions: ids }: TaskRecord) {
  const sessions = yield* Sessions
  yield* Effect.forEach(ids, (id) => sessions.close(id), { concurrency: 'unbounded' })
})

const cleanUp = Effect.fnUntraced(
  function* (worktree: Worktree) {
    const task = yield* updateTask(worktree.task, { message: undefined })
    yield* workspace.requireIdle(task)
    yield* releaseAgents(task)
    return yield* workspace.cleanUp(worktree)
  },
  Effect.catch(({ message }) => Effect.succeed([`The worktree stays: ${message}`])),
)

/** Puts in order what a Weft that was killed left of a Land or an undo. */
export const recoverLandings = Effect.gen(function* () {
  for (const { id, worktree, landing } of yield* workspace.tasksBeingLanded) {
    if (!worktree || (landing && isAlive(landing.runner))) continue
    yield* Effect.gen(function* () {
      const { outcome } = yield* workspace.measureTask(yield* workspace.finishLanding(worktree))
      const hasLanded = outcome?.kind === 'landed'
      if (hasLanded) yield* cleanUp(worktree)
      const problem = hasLanded
        ? undefined
        : { message: 'Weft ended while this task was landing. Nothing is lost: land it again.' }
      yield* updateTask(id, (now) =>
        now.landing && isAlive(now.landing.runner) ? {} : { landing: undefined, problem },
      )
    }).pipe(
      Effect.catch(({ message }) =>
        updateTask(id, {
          landing: undefined,
          problem: { message: `A Land that was cut short is not finished: ${message}` },
        }),
      ),
    )
  }
})

/** The check's result for exactly these files. One that has passed on them is not run again. */
const checkExactly = Effect.fnUntraced(function* (id: string, command: string, tree: string | undefined) {
  const { check } = yield* taskOf(id)
  const hasPassed = check?.exitCode === 0 && check.exact && check.command === command && check.version === tree
  return hasPassed ? check : yield* runCheck(yield* setStep(id, 'check'), command, true)
})

/** Steps one to four. Whenever the agent has worked or something has moved, they start over. */
const bringToTarget = Effect.fnUntraced(function* (worktree: Worktree, message: string, keepCommits: boolean) {
  const id = worktree.task
  let [resolves, mends] = [0, 0]
  let withUsersWork: Updated['withUsersWork']
  for (let restarts = 0; restarts < MOST_RESTARTS;) {
    yield* setStep(id, resolves + mends + restarts === 0 ? 'commit' : 'update')
    const updated = yield* workspace.updateFromTarget(worktree, message)
    const { target, tip, head, conflicts } = updated
    withUsersWork ??= updated.withUsersWork
    if (conflicts.length > 0) {
      if (resolves++ >= MOST_RESOLVES) {
        return yield* new WeftError({
          message: `The agent could not resolve the conflict with ${target} in ${listed(conflicts)}. Resolve it in ${worktree.root}, and land again.`,
        })
      }
      const task = yield* setStep(id, 'resolve')
      yield* askAgent(task, resolves > 1 ? unresolvedPrompt(conflicts) : yield* conflictPrompt(task, conflicts, target))
      continue
    }
    if (resolves > 0) [resolves, restarts] = [0, restarts + 1]
    if (head.tree === tip.tree)
      return yield* new WeftError({ message: `Nothing is left to land: ${target} already has these files.` })

    const { check: command } = yield* settingsFor(yield* taskOf(id))
    const check = command === undefined ? undefined : yield* checkExactly(id, command, head.tree)
    if (check && check.exitCode !== 0) {
      if (check.refused) return yield* refusal(check)
      if (mends >= MOST_MENDS) {
        return yield* new WeftError({
          message: `The check, ${check.command}, still fails after ${MOST_MENDS} tries by the agent, so ${target} is unchanged.`,
          detail: check.output.slice(-4000),
        })
      }
      const passes = Effect.map(checkExactly(id, check.command, undefined), ({ exitCode }) => exitCode === 0)
      if (mends++ === 0) yield* workspace.requireIndependent(worktree, { ...updated, withUsersWork }, passes)
      yield* sendFailure(yield* setStep(id, 'mend'), check, target)
      continue
    }

    yield* setStep(id, 'move')
    const isAsChecked = !check || (check.exact && check.version === head.tree)
    const landed = isAsChecked ? yield* workspace.landUpdated(worktree, updated, keepCommits) : undefined
    if (landed) return { ...landed, target }
    restarts++
  }
  return yield* new WeftError({
    message: 'The target or the worktree kept changing while the task was checked, so nothing landed. Try again.',
  })
})

/** Lands one task. Hold its repository's place in the queue. */
export const landTask = Effect.fnUntraced(function* (id: string, options: LandOptions) {
  yield* recoverLandings
  const stored = yield* setStep(id, 'commit')
  const worktree = yield* workspace.requireWorktree(stored)
  yield* workspace.requireIdle(stored)
  if (stored.move) yield* workspace.finishLanding(worktree)
  if (options.target !== undefined) yield* workspace.retarget(stored, options.target)
  yield* (yield* workspace.Checks).stop(id)
  yield* workspace.refreshWorktree(stored)

  const task = yield* workspace.measureTask(yield* taskOf(id))
  const { outcome, measure } = task
  if (outcome?.kind === 'landed') {
    const message = `It had already landed, in ${outcome.commit.slice(0, 7)}.`
    return { id, landed: true, commit: outcome.commit, message, notes: yield* cleanUp(worktree) } satisfies LandResult
  }
  if (outcome)
    return yield* new WeftError({ message: 'Its work was kept, and is uncommitted in your folder. Commit it there.' })
  if (worktree.outcome === 'discarded')
    return yield* new WeftError({ message: 'It was discarded. Bring it back first.' })
  if (!measure?.paths.length)
    return yield* new WeftError({ message: 'It has changed no files, so there is nothing to land.' })

  const message = options.message ?? (yield* messageFor(task))
  yield* updateTask(id, { message })
  yield* (yield* workspace.Worktrees).ready(worktree)
  const { commit, target, elsewhere } = yield* bringToTarget(worktree, message, options.keepCommits ?? false)
  const notes = yield* Effect.uninterruptible(Effect.andThen(setStep(id, 'clean-up'), cleanUp(worktree)))
  const where = elsewhere ? ` It is checked out in ${elsewhere}, whose files are now up to date.` : ''
  return {
    id,
    landed: true,
    commit,
    message: `Landed on ${target} as ${commit.slice(0, 7)}.${where}`,
    notes,
  } satisfies LandResult
})
