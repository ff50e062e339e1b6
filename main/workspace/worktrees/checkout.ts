import { existsSync, readdirSync } from 'node:fs'
import { mkdir, symlink } from 'node:fs/promises'
import { dirname, join } from 'node:path'
import { Effect } from 'effect'
import type { WeftError } from '../../../common/errors.ts'
import { onDisk, parentsOf, statOf } from '../disk.ts'
import { commitOf, emptyTree, gitPath } from '../git/repository.ts'
import { asFields, type Checkout, fieldsOf, git } from '../git/run.ts'
import { scratchCommit } from '../git/trees.ts'
import { Sites } from '../sites.ts'
import { applyToUnfinished, obstructed } from '../snapshots/apply.ts'
import { editsBetween } from '../snapshots/diff.ts'
import { takeSnapshot } from '../snapshots/snapshot.ts'
import type { Site } from '../snapshots/store.ts'
import { gitFolderNamedIn, originOf } from '../tasks/files.ts'

/** Clones each missing submodule that the user has checked out, from the user's copy, which needs no network. Gives their paths. */
export const cloneSubmodules = Effect.fnUntraced(function* (
  source: Checkout,
  checkout: Checkout,
): Effect.fn.Return<string[], WeftError> {
  const { root, env } = checkout
  const cloned: string[] = []
  if (!existsSync(join(root, '.gitmodules'))) return cloned
  for (const entry of fieldsOf(yield* git(checkout, ['ls-files', '-z', '--stage']))) {
    const [, pinned, path] = /^160000 (\w+) 0\t(.*)$/s.exec(entry) ?? []
    if (!pinned || !path || !existsSync(join(source.root, path, '.git'))) continue
    const original = { root: join(source.root, path), env }
    const copy = { root: join(root, path), env }
    const isEmptyFolder =
      [path, ...parentsOf(path)].every((each) => statOf(join(root, each))?.isDirectory()) &&
      readdirSync(copy.root).length === 0
    if (!isEmptyFolder) continue
    yield* git(source, ['clone', '--quiet', '--no-checkout', '--', original.root, copy.root])
    yield* git(copy, ['checkout', '--quiet', '--detach', (yield* commitOf(copy, pinned)) ?? 'HEAD'])
    yield* cloneSubmodules(original, copy)
    cloned.push(path)
  }
  return cloned
})

/** Makes git forget a worktree whose folder is gone. It never knew one that failed early. */
export const unregister = (site: Site): Effect.Effect<void> =>
  existsSync(site.root)
    ? Effect.void
    : Effect.ignore(git(originOf(site), ['worktree', 'remove', '--force', '--force', site.root]))

/** A worktree's branch, which is made at `commit` unless it exists. A repository may have no commit. */
interface Branch {
  readonly branch: string
  readonly commit?: string
  readonly exists?: boolean
}

/** Adds the worktree without its files, and gives its git folder. */
const register = Effect.fnUntraced(function* (site: Site, { branch, commit, exists }: Branch) {
  const origin = originOf(site)
  const add = ['worktree', 'add', '--quiet', '--no-checkout']
  yield* onDisk(() => mkdir(dirname(site.root), { recursive: true, mode: 0o700 }))
  if (exists) yield* git(origin, [...add, site.root, branch])
  else if (commit) yield* git(origin, [...add, '-b', branch, site.root, commit])
  // Git before 2.42 cannot add a worktree on an unborn branch, so it starts at a commit that nothing refers to.
  else yield* git(origin, [...add, '--detach', site.root, yield* scratchCommit(origin, yield* emptyTree(origin))])
  const gitFolder = yield* gitFolderNamedIn(site.root)
  if (!exists && !commit) yield* git({ ...site, gitFolder }, ['symbolic-ref', 'HEAD', `refs/heads/${branch}`])
  return gitFolder
})

/** Makes the worktree's folder, and gives its site. */
export const checkOut = Effect.fnUntraced(function* (place: Site, branch: Branch) {
  const origin = originOf(place)
  // Git stumbles over another worktree that is half registered. Writing the files, which is what takes time, needs no lock.
  const registering = (yield* Sites).exclusive(`register ${origin.root}`)(register(place, branch))
  const [gitFolder, keys] = yield* Effect.all([registering, gitPath(origin, 'git-crypt')], { concurrency: 2 })
  const site: Site = { ...place, gitFolder }
  // git-crypt looks for its keys in each worktree's own git folder.
  if (existsSync(keys)) yield* onDisk(() => symlink(keys, join(gitFolder, 'git-crypt'), 'junction'))
  yield* git(site, ['-c', 'checkout.workers=0', 'reset', '--quiet', '--hard', '--no-recurse-submodules'])
  yield* cloneSubmodules(origin, site)
  return site
})

/**
 * A file can differ from a fresh checkout in its line endings or a filter's work alone. Git calls it modified until it
 * has been added again, which changes nothing else. Gives those files.
 */
const settleLookalikes = Effect.fnUntraced(function* (site: Site) {
  const names = ['--name-only', '-z', '--ignore-submodules']
  const touched = fieldsOf(yield* git(site, ['diff-files', ...names]))
  const changed = new Set(fieldsOf(yield* git(site, ['-c', 'diff.autoRefreshIndex', 'diff', '--no-renames', ...names])))
  const same = touched.filter((path) => !changed.has(path))
  if (same.length > 0) yield* git(site, ['update-index', '-z', '--stdin'], { input: asFields(same) })
  return same
})

/** Makes a fresh worktree's files those of a snapshot, as uncommitted changes. Gives their paths. */
export const overlay = Effect.fnUntraced(function* (site: Site, snapshot: string) {
  const sites = yield* Sites
  const all = yield* sites.reading(site)(Effect.flatMap(takeSnapshot(site), (now) => editsBetween(site, now, snapshot)))
  const blocked = new Set(obstructed(site.root, all))
  const edits = all.filter(({ path }) => !blocked.has(path))
  yield* sites.reading(site)(applyToUnfinished(site, edits))
  const rewritten = edits.some(({ before, after }) => before && after)
  const same = new Set(rewritten ? yield* Effect.orElseSucceed(settleLookalikes(site), () => []) : [])
  return edits.map(({ path }) => path).filter((path) => !same.has(path))
})
