import { Effect } from 'effect'
import { WeftError } from '../../common/errors.ts'
import { pathsOf, type KeepResult } from '../../common/workspace.ts'
import { SessionStore } from '../history/index.ts'
import { unpark } from '../sessions/index.ts'
import * as workspace from '../workspace/index.ts'
import { listed, measureTask, taskOf, type TaskRecord } from '../workspace/index.ts'
import { askAgent, conflictPrompt } from './agent-help.ts'
import { releaseAgents } from './land.ts'
import { messageFor } from './message.ts'

// The ways to go on with a task other than Land.

export const update = Effect.fnUntraced(function* (stored: TaskRecord) {
  const worktree = yield* workspace.requireWorktree(stored)
  yield* workspace.requireIdle(stored)
  yield* (yield* workspace.Checks).stop(stored.id)
  yield* (yield* workspace.Worktrees).ready(worktree)
  const task = yield* measureTask(yield* workspace.updateTask(stored.id, { problem: undefined }))
  return (yield* workspace.updateFromTarget(worktree, yield* messageFor(task))).conflicts
})

/** The prompt that has the agent resolve the conflict markers in the task's files. */
export const resolvePrompt = Effect.fnUntraced(function* (id: string) {
  const task = yield* measureTask(yield* taskOf(id))
  const paths = task.measure?.unresolved ?? []
  if (paths.length === 0) return yield* new WeftError({ message: 'The task has no conflict to resolve.' })
  const other = task.worktree?.conflict?.with ?? task.worktree?.target
  return yield* conflictPrompt(task, paths, other === workspace.FOLDER ? undefined : other)
})

/** Runs of one prompt are alternatives, so it is worth saying when a second goes where the first already is. */
const notesOnOtherRuns = Effect.fnUntraced(function* (task: TaskRecord) {
  const store = yield* SessionStore
  const [{ group } = { group: undefined }] = yield* store.existing(task.sessions)
  const others = (group ? yield* store.inGroup(group) : []).filter(({ id }) => !task.sessions.includes(id))
  const done = yield* Effect.filter(others, ({ id }) => Effect.map(taskOf(id), ({ outcome }) => outcome !== undefined))
  return done.length > 0
    ? [`Your folder also has the work of ${listed(done.map(({ agent }) => agent))} on the same prompt.`]
    : []
})

export const keep = Effect.fnUntraced(function* (task: TaskRecord, resolve?: 'agent' | 'user') {
  let result: KeepResult = yield* workspace.keep(task.id)
  if (result.conflicts.length > 0 && resolve) {
    const worktree = yield* workspace.requireWorktree(task)
    yield* (yield* workspace.Worktrees).ready(worktree)
    const marked = yield* workspace.updateFromFolder(worktree)
    if (marked.length > 0 && resolve === 'user') return result
    if (marked.length > 0) yield* askAgent(task, yield* resolvePrompt(task.id))
    result = yield* workspace.keep(task.id)
  }
  if (result.conflicts.length > 0) return result
  yield* releaseAgents(task)
  return { ...result, notes: [...(yield* notesOnOtherRuns(task)), ...result.notes] }
})

/** Rewinds the Keep. A file that the user has changed since stops it, since Rewind can show what would be lost. */
export const undoKeep = Effect.fnUntraced(function* (task: TaskRecord, checkpoint: number | undefined) {
  if (checkpoint === undefined) return yield* Effect.as(workspace.unkeep(task), [])
  const session = yield* workspace.authorSession(task)
  const plan = yield* workspace.planRewind(session, checkpoint)
  const edited = plan.files.filter(({ author }) => author === 'both').map(({ path }) => path)
  if (edited.length > 0) {
    return yield* new WeftError({
      message: `${listed(edited)} changed after the work was kept, so nothing was undone. Rewind from Changes to choose the files.`,
    })
  }
  const paths = plan.files.filter(({ author }) => author === 'session').flatMap(pathsOf)
  yield* paths.length > 0 ? workspace.rewind(session, { checkpoint, seen: plan.from, paths }) : workspace.unkeep(task)
  return []
})

export const discard = Effect.fnUntraced(function* (task: TaskRecord) {
  const worktree = yield* workspace.requireWorktree(task)
  yield* Effect.forEach(task.sessions, unpark)
  yield* releaseAgents(task)
  yield* Effect.ignore(measureTask(yield* workspace.updateTask(task.id, { problem: undefined })))
  return yield* (yield* workspace.Worktrees).close(worktree, 'discarded')
})
