import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { Effect } from 'effect'
import { commitOf, emptyTree } from '../git/repository.ts'
import { asFields, type Checkout, fieldsOf, git } from '../git/run.ts'
import type { WeftError } from '../../../common/errors.ts'
import { applyEdits, obstructed } from '../snapshots/apply.ts'
import { editsBetween } from '../snapshots/diff.ts'
import { takeSnapshot } from '../snapshots/snapshot.ts'
import { type Site, WEFT_IDENTITY } from '../snapshots/store.ts'

export const originOf = (site: Site): Site => ({ ...site, root: site.origin })

/** Clones the submodules that the user has checked out from the user's own copies, which needs no network. */
const cloneSubmodules = Effect.fnUntraced(function* (
  source: Checkout,
  root: string,
): Effect.fn.Return<void, WeftError> {
  if (!existsSync(join(root, '.gitmodules'))) return
  const { env } = source
  for (const entry of fieldsOf(yield* git({ root, env }, ['ls-files', '-z', '--stage']))) {
    const [, pinned, path] = /^160000 (\w+) \d\t(.*)$/s.exec(entry) ?? []
    if (!pinned || !path || !existsSync(join(source.root, path, '.git'))) continue
    const original = { root: join(source.root, path), env }
    const copy = { root: join(root, path), env }
    yield* git(source, ['clone', '--quiet', '--no-checkout', '--', original.root, copy.root])
    yield* git(copy, ['checkout', '--quiet', '--detach', (yield* commitOf(copy, pinned)) ?? 'HEAD'])
    yield* cloneSubmodules(original, copy.root)
  }
})

/** Makes git forget a worktree whose folder is gone. It never knew one that failed early. */
export const unregister = (site: Site): Effect.Effect<void> =>
  existsSync(site.root)
    ? Effect.void
    : Effect.ignore(git(originOf(site), ['worktree', 'remove', '--force', '--force', site.root]))

/** Adds the worktree on `branch`, which is made at `commit` unless it exists. A repository may have no commit. */
export const checkOut = Effect.fnUntraced(function* (site: Site, branch: string, commit: string | undefined) {
  const origin = originOf(site)
  const add = ['worktree', 'add', '--quiet']
  if (yield* commitOf(origin, `refs/heads/${branch}`)) yield* git(origin, [...add, site.root, branch])
  else if (commit) yield* git(origin, [...add, '-b', branch, site.root, commit])
  else {
    // Git before 2.42 cannot add a worktree on an unborn branch, so it starts at a commit that nothing refers to.
    const args = ['commit-tree', '--no-gpg-sign', yield* emptyTree(origin)]
    const empty = yield* git(origin, args, { env: WEFT_IDENTITY })
    yield* git(origin, [...add, '--detach', site.root, empty.text.trim()])
    yield* git(site, ['symbolic-ref', 'HEAD', `refs/heads/${branch}`])
  }
  yield* cloneSubmodules(origin, site.root)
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

/** Makes a fresh worktree's files those of a snapshot, as uncommitted changes. Gives their paths. Hold the store's lock. */
export const overlay = Effect.fnUntraced(function* (site: Site, snapshot: string) {
  const all = yield* editsBetween(site, yield* takeSnapshot(site), snapshot)
  const blocked = new Set(obstructed(site.root, all))
  const edits = all.filter(({ path }) => !blocked.has(path))
  yield* applyEdits(site, edits)
  const rewritten = edits.some(({ before, after }) => before && after)
  const same = new Set(rewritten ? yield* Effect.orElseSucceed(settleLookalikes(site), () => []) : [])
  return edits.map(({ path }) => path).filter((path) => !same.has(path))
})
