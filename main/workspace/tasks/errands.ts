import { Effect } from 'effect'
import type { WeftError } from '../../../common/errors.ts'
import type { CommandRun } from '../../../common/workspace.ts'
import { ownIdentity, runUserCommand } from '../../processes/index.ts'
import { Sandbox } from '../../sandbox/index.ts'
import { latestTurnIn } from '../checkpoints/rows.ts'
import { setAside } from './aside.ts'
import { authorSession, type WorktreeFiles } from './files.ts'
import { type TaskRecord, updateTask } from './rows.ts'
import type { Work } from './work.ts'

interface Command {
  readonly purpose: 'check' | 'set-up'
  readonly command: string
  readonly cwd: string
  readonly confined: boolean
}

/** Runs one of the project's commands on a task's files. It runs the agent's code, so it gets the agent's boundary. */
export const runErrand = Effect.fnUntraced(function* <R>(
  task: TaskRecord,
  { purpose, command, cwd, confined }: Command,
  onProgress: (run: CommandRun) => Effect.Effect<unknown, WeftError, R>,
) {
  const sandbox = confined ? yield* (yield* Sandbox).forErrand(purpose, yield* authorSession(task)) : undefined
  const blanked = (run: CommandRun): CommandRun => (sandbox ? { ...run, output: sandbox.blank(run.output) } : run)
  const place = { purpose, cwd, boundary: sandbox?.boundary, owner: { taskId: task.id } }
  const run = yield* runUserCommand(command, place, (soFar) => onProgress(blanked(soFar)))
  return { run: blanked(run), refused: run.exitCode !== 0 && sandbox?.refusalIn(run.output) !== undefined }
}, Effect.scoped)

const RENEWAL_MS = 2000

/** Runs a set-up or a check, and sets aside what it wrote in the worktree. */
export const settingAside = Effect.fnUntraced(function* <A, R>(
  files: WorktreeFiles,
  work: Work,
  errand: Effect.Effect<A, WeftError, R>,
) {
  const { task, site } = files
  const turn = yield* latestTurnIn(site.root)
  const found = { files: work.files, disk: work.disk.tree }
  const renew = updateTask(task.id, () => ({
    errand: { ...found, runner: ownIdentity(), until: Date.now() + 2 * RENEWAL_MS },
  }))
  const record = Effect.gen(function* () {
    // After a turn in another process, nothing tells the agent's changes from the errand's.
    if (turn === (yield* latestTurnIn(site.root))) yield* setAside(files, { ...found, until: Infinity })
    yield* updateTask(task.id, { errand: undefined })
  })
  const renewing = Effect.forever(Effect.delay(Effect.ignore(renew), RENEWAL_MS))
  return yield* Effect.onExit(Effect.andThen(renew, Effect.raceFirst(errand, renewing)), () => record)
})
