import { existsSync } from 'node:fs'
import { cp, lstat, mkdir, readlink, realpath } from 'node:fs/promises'
import { dirname, isAbsolute, join, relative, resolve } from 'node:path'
import { Effect } from 'effect'
import { WeftError } from '../../../common/errors.ts'
import { projectSettings, SettingsFile } from '../../settings/index.ts'
import { CLOCK_TICK_MS, onDisk, parentsOf, statOf, withSlashes } from '../disk.ts'
import { refreshIndex } from '../git/files.ts'
import { runErrand, settingAside } from '../tasks/errands.ts'
import type { WorktreeFiles } from '../tasks/files.ts'
import { readWork } from '../tasks/work.ts'
import { bringBackLeftovers } from './leftovers.ts'
import { folderIn } from './location.ts'
import { updateWorktree, type Worktree } from './rows.ts'

const leaves = (path: string): boolean => isAbsolute(path) || /^\.\.($|[\\/])/.test(path)

/** A relative link that stays inside the repository stays a link. Any other would lead to the user's own file. */
async function copyTree(source: string, target: string, root: string): Promise<void> {
  const outward: [string, string][] = []
  const filter = async (from: string, to: string): Promise<boolean> => {
    if (statOf(to)?.isSymbolicLink()) return false
    if (!(await lstat(from)).isSymbolicLink()) return true
    const link = await readlink(from)
    if (!isAbsolute(link) && !leaves(relative(root, resolve(dirname(to), link)))) return !statOf(to)
    if (existsSync(from)) outward.push([from, to])
    return false
  }
  await cp(source, target, { recursive: true, verbatimSymlinks: true, force: false, filter })
  for (const [from, to] of outward) await cp(from, to, { recursive: true, dereference: true, force: false })
}

/** Copies the files that the user chose, and gives their paths. */
async function copyInto({ root, origin, project }: Worktree, names: readonly string[]): Promise<string[]> {
  const copied: string[] = []
  for (const name of names) {
    const path = withSlashes(relative(origin, resolve(project, name)))
    if (leaves(path) || /^(\.git|)($|\/)/.test(path)) {
      throw new Error(`“${name}” cannot be copied into a worktree. Change "copy" for ${project} in settings.json.`)
    }
    // A link that an agent put in the way could send the copy anywhere.
    const isRedirected = [...parentsOf(path)].some((parent) => statOf(join(root, parent))?.isSymbolicLink())
    if (!existsSync(join(origin, path)) || isRedirected) continue
    await copyTree(await realpath(join(origin, path)), join(root, path), root)
    copied.push(path)
  }
  return copied
}

/** Runs the project's set-up command, if it has one. Once an agent has written files there, it is confined. */
export const runSetUp = Effect.fnUntraced(function* (files: WorktreeFiles) {
  const { task, worktree } = files
  const { setup: command = '' } = projectSettings((yield* (yield* SettingsFile).current).settings, worktree.project)
  if (!command.trim()) return undefined
  const errand = { purpose: 'set-up', command, cwd: folderIn(worktree), confined: worktree.worked === true } as const
  const running = runErrand(task, errand, (setup) => updateWorktree(worktree.root, { setup }))
  const { run } = yield* settingAside(files, yield* readWork(files), running)
  yield* updateWorktree(worktree.root, { setup: run })
  // Git reads again, at each look, the files that are no older than the index. Now they are, and no agent needs its lock.
  yield* refreshIndex(files.site)
  return run
})

/** Makes a worktree able to run the project. It fails with the command's output, and can then be run again. */
export const setUp = Effect.fnUntraced(
  function* (files: WorktreeFiles, skipCommand: boolean) {
    const { root, project, readyAt } = files.worktree
    const { copy = [] } = projectSettings((yield* (yield* SettingsFile).current).settings, project)
    yield* onDisk(() => mkdir(folderIn(files.worktree), { recursive: true }))
    const copied = yield* onDisk(() => copyInto(files.worktree, copy))
    const worktree = yield* updateWorktree(root, { phase: 'preparing', copied, setup: undefined })

    const setup = skipCommand ? undefined : yield* runSetUp({ ...files, worktree })
    if (readyAt === undefined) {
      yield* updateWorktree(root, { readyAt: Date.now() + 1 })
      // This puts all that follows after `readyAt`.
      yield* Effect.sleep(CLOCK_TICK_MS)
    }
    yield* onDisk(() => bringBackLeftovers(root))
    yield* updateWorktree(root, { phase: setup?.exitCode ? 'failed' : 'open' })
    if (setup?.exitCode) {
      return yield* new WeftError({
        message: `The worktree's set-up, ${setup.command}, exited with status ${setup.exitCode}. Put it right and send the prompt again, or skip the set-up.`,
        detail: setup.output.slice(-4000),
      })
    }
  },
  (effect, { site }) => Effect.onError(effect, () => Effect.ignore(updateWorktree(site.root, { phase: 'failed' }))),
)
