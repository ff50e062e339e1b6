import { existsSync, mkdirSync, renameSync } from 'node:fs'
import { rm } from 'node:fs/promises'
import { join } from 'node:path'
import { Effect } from 'effect'
import { WeftError } from '../../../common/errors.ts'
import { onDisk } from '../disk.ts'
import { commitOf, uncommitted } from '../git/repository.ts'
import { SUBMODULE, treeEdits } from '../git/trees.ts'
import { Sites } from '../sites.ts'
import { deriveSnapshot } from '../snapshots/convert.ts'
import { rawEdits } from '../snapshots/diff.ts'
import { takeSnapshot } from '../snapshots/snapshot.ts'
import { nestedEdits } from '../tasks/changes.ts'
import { originOf, present, type WorktreeFiles } from '../tasks/files.ts'
import type { Work } from '../tasks/work.ts'
import { listed } from '../wording.ts'
import { cloneSubmodules } from '../worktrees/checkout.ts'
import { getWorktree, updateWorktree } from '../worktrees/rows.ts'

const hasSubmodules = ({ site }: WorktreeFiles): boolean => existsSync(join(site.root, '.gitmodules'))
const isBelow = (folders: readonly string[], path: string): boolean =>
  folders.some((folder) => path.startsWith(folder.replace(/\/?$/, '/')))

/** A commit holds only which commit a submodule is at. This fails if the task has done more to one than that. */
export const requireSubmodulesWhole = Effect.fnUntraced(function* (
  files: WorktreeFiles,
  { repository, start, files: tree, disk }: Work,
) {
  if (!hasSubmodules(files)) return
  const moved = (yield* treeEdits(repository, start, tree)).filter(
    ({ before, after }) => (after ?? before)?.mode === SUBMODULE,
  )
  for (const { path, before, after } of moved) {
    const users = { root: join(repository.root, path), env: repository.env }
    if (!before || !after || !existsSync(join(users.root, '.git')) || (yield* commitOf(users, after.id))) continue
    return yield* new WeftError({
      message: `The task moves the submodule ${path} to ${after.id.slice(0, 7)}, a commit that your own copy lacks. Fetch it there first.`,
    })
  }
  const inside = yield* (yield* Sites).reading(files.site)(
    Effect.flatMap(present(files), (now) => nestedEdits(files, now)),
  )
  const accounted = [...disk.skipped, ...moved.map(({ path }) => path)]
  const paths = inside.map(({ path }) => path).filter((path) => !isBelow(accounted, path))
  if (paths.length === 0) return
  return yield* new WeftError({
    message: `The task changed files inside a submodule (${listed(paths)}), which a commit here cannot hold. Use Keep, or git add the submodule if it was moved to another commit.`,
  })
})

/**
 * Brings the worktree's submodules, which must hold no work, to the commits that its index names. They are cloned anew,
 * since git run inside one would obey whatever configuration an agent left there.
 */
export const updateSubmodules = Effect.fnUntraced(function* (files: WorktreeFiles) {
  if (!hasSubmodules(files)) return
  const { site } = files
  const isCloned = (path: string): boolean =>
    [site.root, site.origin].every((root) => existsSync(join(root, path, '.git')))
  const behind = (yield* uncommitted(site)).filter(({ path, untracked }) => !untracked && isCloned(path))
  for (const { path } of behind) {
    const old = `${site.root}.submodule`
    yield* onDisk(async () => {
      await rm(old, { recursive: true, force: true })
      // Git takes an empty folder for a submodule that is not checked out, and a missing one for a deletion.
      renameSync(join(site.root, path), old)
      mkdirSync(join(site.root, path))
      await rm(old, { recursive: true, force: true })
    })
  }
  const cloned = yield* cloneSubmodules(originOf(site), site)
  const { start } = (yield* getWorktree(site.root)).snapshots
  if (cloned.length === 0 || !start) return
  // Their new files are no work of the task's.
  yield* Effect.gen(function* () {
    const stored = (yield* rawEdits(site, start, yield* takeSnapshot(site))).filter(({ path }) => isBelow(cloned, path))
    yield* updateWorktree(site.root, { snapshots: { start: yield* deriveSnapshot(site, start, { stored }) } })
  }).pipe((yield* Sites).reading(site))
})
