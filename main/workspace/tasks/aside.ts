import { join } from 'node:path'
import { Effect } from 'effect'
import type { WeftError } from '../../../common/errors.ts'
import { isAlive } from '../../processes/index.ts'
import { statOf } from '../disk.ts'
import { readFiles } from '../git/files.ts'
import { type Checkout, git } from '../git/run.ts'
import { withSomeOf } from '../git/trees.ts'
import { emptyTree, resolveAll } from '../git/repository.ts'
import { updateWorktree, type Worktree } from '../worktrees/rows.ts'
import { isOnDisk, type WorktreeFiles, worktreeFilesOf } from './files.ts'
import { type Errand, updateTask } from './rows.ts'

/** Keeps `git gc` from the trees that say what is set aside in a worktree, or with none lets go of them. */
export function pinAside(
  repository: Checkout,
  task: string,
  aside?: Worktree['aside'] | null,
): Effect.Effect<unknown, WeftError> {
  const input = (['before', 'after'] as const)
    .map((side) => (aside ? `update refs/weft/${task}/${side} ${aside[side]}\n` : `delete refs/weft/${task}/${side}\n`))
    .join('')
  return Effect.asVoid(git(repository, ['update-ref', '--stdin'], { input }))
}

/** Records what an errand wrote in the worktree, which is then no part of the task's work. */
export const setAside = Effect.fnUntraced(function* (
  { task, site }: WorktreeFiles,
  { files, disk, until }: Omit<Errand, 'runner'>,
) {
  const [head] = yield* resolveAll(site, ['HEAD^{tree}'])
  const { tree } = yield* readFiles(site, head ?? (yield* emptyTree(site)))
  const after = yield* withSomeOf(
    site,
    disk,
    tree,
    ({ path }) => (statOf(join(site.root, path))?.ctimeMs ?? 0) <= until,
  )
  if (after === disk) return
  const aside = { before: files, after }
  yield* pinAside(site, task.id, aside)
  yield* updateWorktree(site.root, { aside })
})

const wasKilled = (errand: Errand | undefined): errand is Errand => errand !== undefined && !isAlive(errand.runner)

/** Does that for an errand that Weft was killed in, if there is one. Gives the records as they are then. */
export const afterKilledErrand = Effect.fnUntraced(function* (known: WorktreeFiles) {
  if (!wasKilled(known.task.errand)) return known
  const files = yield* worktreeFilesOf(known.task.id)
  const { id, errand } = files.task
  if (!wasKilled(errand)) return files
  // `git gc` may have removed the trees since.
  if (isOnDisk(files.worktree)) yield* Effect.ignore(setAside(files, errand), { log: 'Warn' })
  yield* updateTask(id, (now) => (wasKilled(now.errand) ? { errand: undefined } : {}))
  return yield* worktreeFilesOf(id)
})
