import { Effect } from 'effect'
import { WeftError } from '../../common/errors.ts'
import { projectSettings, SettingsFile } from '../settings/index.ts'
import {
  authorSession,
  Checks,
  measureTask,
  restoreAfterCheck,
  type StoredCheck,
  taskOf,
  type TaskRecord,
  Worktrees,
} from '../workspace/index.ts'
import { askAgent, failurePrompt } from './agent-help.ts'

/** How often one failing check goes back to the agent. */
export const MOST_MENDS = 3

/** The project's settings as they hold for one task. A `check` is never blank. */
export const settingsFor = Effect.fnUntraced(function* (task: TaskRecord) {
  const { project } = yield* authorSession(task)
  const settings = projectSettings((yield* (yield* SettingsFile).current).settings, project)
  return { ...settings, project, check: (task.checkCommand ?? settings.check)?.trim() || undefined }
})

export const runCheck = Effect.fnUntraced(function* (task: TaskRecord, command: string, strict = false) {
  if (task.worktree) yield* (yield* Worktrees).ready(task.worktree)
  return yield* (yield* Checks).run(task.id, { command, strict })
})

export const refusal = ({ command, output }: StoredCheck): WeftError =>
  new WeftError({
    message: `The sandbox stopped the check, ${command}. If it needs more than the agent may reach, let this project's checks run outside it ("checkOutside").`,
    detail: output.slice(-4000),
  })

/** Sends a failed check to the agent. `merged` names the target if it has just been brought in. */
export const sendFailure = Effect.fnUntraced(function* (task: TaskRecord, check: StoredCheck, merged?: string) {
  if (check.refused) return yield* refusal(check)
  if (task.worktree && merged) yield* restoreAfterCheck(task.worktree)
  yield* askAgent(task, failurePrompt(check, merged))
})

/** Runs the check, unless it has already run on these files, and has the agent mend a failure up to `mends` times. */
export const checkAndMend = Effect.fnUntraced(function* (id: string, command: string, mends: number) {
  for (let left = mends; ; left--) {
    const task = yield* measureTask(yield* taskOf(id))
    const { check: last, measure } = task
    const isCurrent =
      left === mends && last?.exitCode !== undefined && last.command === command && last.version === measure?.version
    const check = isCurrent ? last : yield* runCheck(task, command)
    if (check.exitCode === 0 || check.refused || left === 0) {
      if (!isCurrent) yield* measureTask(yield* taskOf(id))
      return check
    }
    yield* sendFailure(task, check)
  }
})
