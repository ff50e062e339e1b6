import { existsSync } from 'node:fs'
import { cp, mkdir } from 'node:fs/promises'
import { isAbsolute, join, relative, resolve } from 'node:path'
import { Effect } from 'effect'
import { WeftError } from '../../../common/errors.ts'
import type { CommandRun } from '../../../common/workspace.ts'
import { runUserCommand } from '../../processes/index.ts'
import { projectSettings, SettingsFile } from '../../settings/index.ts'
import { CLOCK_TICK_MS, onDisk, withSlashes } from '../disk.ts'
import { Sites } from '../sites.ts'
import { takeSnapshot } from '../snapshots/snapshot.ts'
import { folderIn } from './create.ts'
import { bringBackLeftovers } from './leftovers.ts'
import { updateWorktree, type Worktree } from './rows.ts'

/** Copies the files that the user chose, and gives their paths. The copies are never links to the user's own. */
async function copyInto({ root, origin, project }: Worktree, names: readonly string[]): Promise<string[]> {
  const copied: string[] = []
  for (const name of names) {
    const path = withSlashes(relative(origin, resolve(project, name)))
    if (isAbsolute(path) || /^(\.\.|\.git|)($|\/)/.test(path)) {
      throw new Error(`“${name}” cannot be copied into a worktree. Change "copy" for ${project} in settings.json.`)
    }
    if (!existsSync(join(origin, path))) continue
    await cp(join(origin, path), join(root, path), { recursive: true, dereference: true, force: false })
    copied.push(path)
  }
  return copied
}

/** Draws the line between what set-up made and the session's work, once for each time that the folder is made. */
const markReady = Effect.fnUntraced(function* (worktree: Worktree) {
  const sites = yield* Sites
  const site = yield* sites.at(worktree)
  yield* Effect.gen(function* () {
    const snapshots = worktree.begun ? {} : { unprepared: worktree.snapshots.start, start: yield* takeSnapshot(site) }
    yield* updateWorktree(worktree.root, { readyAt: Date.now() + 1, begun: true, snapshots })
  }).pipe(sites.locked(site))
  // This puts all that follows after `readyAt`.
  yield* Effect.sleep(CLOCK_TICK_MS)
})

/** Makes a worktree able to run the project. It fails with the command's output, and can then be run again. */
export const setUp = Effect.fnUntraced(
  function* (worktree: Worktree, skipCommand: boolean) {
    const { root } = worktree
    const { settings } = yield* (yield* SettingsFile).current
    const { copy = [], setup: command = '' } = projectSettings(settings, worktree.project)
    yield* onDisk(() => mkdir(folderIn(worktree), { recursive: true }))
    const copied = yield* onDisk(() => copyInto(worktree, copy))
    yield* updateWorktree(root, { phase: 'preparing', copied, setup: undefined })

    let setup: CommandRun | undefined
    if (command.trim() && !skipCommand) {
      const place = { purpose: 'set-up', cwd: folderIn(worktree) } as const
      setup = yield* runUserCommand(command, place, (run) => updateWorktree(root, { setup: run }))
    }
    if (worktree.readyAt === undefined) yield* markReady(worktree)
    yield* onDisk(() => bringBackLeftovers(root))
    yield* updateWorktree(root, { phase: setup?.exitCode ? 'failed' : 'open', setup })
    if (setup?.exitCode) {
      return yield* new WeftError({
        message: `The worktree's set-up, ${setup.command}, exited with status ${setup.exitCode}. Put it right and send the prompt again, or skip the set-up.`,
        detail: setup.output.slice(-4000),
      })
    }
  },
  (effect, { root }) => Effect.onError(effect, () => Effect.ignore(updateWorktree(root, { phase: 'failed' }))),
)
