import { rmSync } from 'node:fs'
import { readFile, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { Effect } from 'effect'
import { beginSpan, endSpan } from '../checkpoints/record.ts'
import { onDisk, statOf } from '../disk.ts'
import { planCarry, readFiles, refreshIndex } from '../git/files.ts'
import { asFields, git } from '../git/run.ts'
import { treeEdits, withSomeOf } from '../git/trees.ts'
import { Sites } from '../sites.ts'
import { takeSnapshot } from '../snapshots/snapshot.ts'
import type { WorktreeFiles } from '../tasks/files.ts'
import { pinAside } from '../tasks/aside.ts'
import { authorOf } from '../tasks/rows.ts'
import { pointAt } from '../tasks/work.ts'
import { getWorktree, type Switch, updateWorktree } from '../worktrees/rows.ts'

/** Git labels the sides of a conflict with commit ids. This gives them names. */
export async function nameMarkers(
  root: string,
  paths: readonly string[],
  labels: readonly string[],
  names: readonly string[],
): Promise<void> {
  for (const file of paths.map((path) => join(root, path)).filter((each) => statOf(each)?.isFile())) {
    const text = await readFile(file, 'latin1')
    const named = labels.reduce(
      (all, label, side) => all.replaceAll(label, Buffer.from(names[side] ?? label).toString('latin1')),
      text,
    )
    if (named !== text) await writeFile(file, named, 'latin1')
  }
}

const plan = ({ site }: WorktreeFiles, { from, to }: Switch): ReturnType<typeof planCarry> =>
  planCarry(site, { from, to, overwrites: () => true })

/** Each step can be done twice. */
const complete = Effect.fnUntraced(function* (
  { site, task }: WorktreeFiles,
  { from, to, staged, head, merge, markers, patch }: Switch,
) {
  const { root, branch, aside } = yield* getWorktree(site.root)
  if (staged) yield* git(site, ['read-tree', '--reset', to])
  if (head) yield* git(site, ['update-ref', `refs/heads/${branch}`, head])
  if (merge) {
    const removals = (markers?.paths ?? []).map((path) => `0 ${to}\t${path}`)
    yield* git(site, ['update-index', '-z', '--index-info'], { input: asFields([...removals, ...merge.stages]) })
    yield* git(site, ['update-ref', '--no-deref', 'MERGE_HEAD', merge.commit])
  }
  if (staged && from !== to) yield* refreshIndex(site)
  if (markers) yield* onDisk(() => nameMarkers(root, markers.paths, markers.labels, ['this task', markers.with]))
  const times = markers?.paths.map((path) => [path, statOf(join(root, path))?.ctimeMs ?? 0] as const) ?? []
  const conflict =
    markers && times.length > 0 ? { conflict: { files: Object.fromEntries(times), with: markers.with } } : {}
  if (patch.aside || (aside && patch.aside === null)) yield* pinAside(site, task.id, patch.aside)
  yield* updateWorktree(root, { ...patch, ...conflict, switching: undefined })
})

/** Changes a worktree's files, and its index and branch if asked. Hold the worktree's lock. */
export const switchFiles = Effect.fnUntraced(
  function* (files: WorktreeFiles, change: Switch) {
    const carry = change.from === change.to ? undefined : yield* plan(files, change)
    if (carry) yield* carry.rehearse
    yield* updateWorktree(files.site.root, { switching: change })
    if (carry) yield* carry.write
    yield* complete(files, change)
  },
  Effect.scoped,
  Effect.uninterruptible,
)

/** Finishes a switch whose process was killed. Hold the worktree's lock. */
export const finishSwitch = Effect.fnUntraced(
  function* (files: WorktreeFiles, change: Switch) {
    yield* onDisk(() => rmSync(join(files.worktree.gitFolder ?? '', 'index.lock'), { force: true }))
    yield* (yield* plan(files, change)).write
    yield* complete(files, change)
  },
  Effect.scoped,
  Effect.uninterruptible,
)

/**
 * Runs a switch that overwrites what was written while a set-up, hook or check ran. Some of that may be the user's, so a
 * checkpoint keeps it.
 */
export const overwriting = Effect.fnUntraced(function* (
  files: WorktreeFiles,
  overwritten: readonly string[],
  change: Switch,
) {
  if (overwritten.length === 0) return yield* switchFiles(files, change)
  const { site, task } = files
  const reading = (yield* Sites).reading(site)
  const span = yield* Effect.gen(function* () {
    const before = yield* takeSnapshot(site)
    const label = 'Taking out what a set-up or check wrote'
    return {
      before,
      id: yield* beginSpan(site, { sessionId: authorOf(task), kind: 'rewind', label, before, overwritten }),
    }
  }).pipe(reading)
  const { leftOut = [] } = yield* getWorktree(site.root)
  yield* switchFiles(files, {
    ...change,
    patch: { ...change.patch, leftOut: [...new Set([...leftOut, ...overwritten])] },
  })
  yield* reading(endSpan(site, span))
})

/** Makes the files that git tracks exactly `tree` again. New files stay, but are set aside. Hold the worktree's lock. */
export const putBack = Effect.fnUntraced(function* (files: WorktreeFiles, tree: string) {
  const { site } = files
  const { tree: disk } = yield* readFiles(site, (yield* pointAt(site, 'HEAD')).tree)
  if (disk === tree) return
  const tracked = yield* withSomeOf(site, disk, tree, ({ after }) => !after)
  const changed = (yield* treeEdits(site, tracked, tree)).map(({ path }) => path)
  const aside = tracked === disk ? null : { before: tracked, after: disk }
  yield* overwriting(files, changed, { from: tracked, to: tree, patch: { aside } })
})
