import { Effect } from 'effect'
import type { WeftError } from '../../../common/errors.ts'
import type { CommandRun } from '../../../common/workspace.ts'
import { runUserCommand } from '../../processes/index.ts'
import { Sandbox } from '../../sandbox/index.ts'
import { latestTurnIn } from '../checkpoints/rows.ts'
import { readFiles } from '../git/files.ts'
import { updateWorktree } from '../worktrees/rows.ts'
import { authorSession, type WorktreeFiles } from './files.ts'
import { pinAside } from './pins.ts'
import type { TaskRecord } from './rows.ts'
import { pointAt, type Work } from './work.ts'

interface Errand {
  readonly purpose: 'check' | 'set-up'
  readonly command: string
  readonly cwd: string
  readonly confined: boolean
}

/** Runs one of the project's commands on a task's files. It runs the agent's code, so it gets the agent's boundary. */
export const runErrand = Effect.fnUntraced(function* <R>(
  task: TaskRecord,
  { purpose, command, cwd, confined }: Errand,
  onProgress: (run: CommandRun) => Effect.Effect<unknown, WeftError, R>,
) {
  const sandbox = confined ? yield* (yield* Sandbox).forErrand(purpose, yield* authorSession(task)) : undefined
  const blanked = (run: CommandRun): CommandRun => (sandbox ? { ...run, output: sandbox.blank(run.output) } : run)
  const place = { purpose, cwd, boundary: sandbox?.boundary, owner: { taskId: task.id } }
  const run = yield* runUserCommand(command, place, (soFar) => onProgress(blanked(soFar)))
  return { run: blanked(run), refused: run.exitCode !== 0 && sandbox?.refusalIn(run.output) !== undefined }
}, Effect.scoped)

/** Runs a set-up or a check, and records what it wrote in the worktree, which is then no part of the task's work. */
export const settingAside = Effect.fnUntraced(function* <A, R>(
  { task, site }: WorktreeFiles,
  work: Work,
  errand: Effect.Effect<A, WeftError, R>,
) {
  const turn = yield* latestTurnIn(site.root)
  const record = Effect.gen(function* () {
    // After a turn in another process, nothing tells the agent's changes from the errand's.
    if (turn !== (yield* latestTurnIn(site.root))) return
    const { tree: after } = yield* readFiles(site, (yield* pointAt(site, 'HEAD')).tree)
    if (after === work.disk.tree) return
    const aside = { before: work.files, after }
    yield* pinAside(work.repository, task.id, aside)
    yield* updateWorktree(site.root, { aside })
  })
  return yield* Effect.onExit(errand, () => record)
})
