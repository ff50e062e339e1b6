import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { Effect } from 'effect'
import { isSecretFile } from '../../../common/secret-files.ts'
import type { Conflict } from '../../../common/workspace.ts'
import { onDisk, statOf } from '../disk.ts'
import { committedIds } from '../git/repository.ts'
import { fieldsOf, git } from '../git/run.ts'
import { holdForEdit, obstructed } from '../snapshots/apply.ts'
import type { Edit } from '../snapshots/diff.ts'
import { IN_THE_WAY } from '../snapshots/merge.ts'
import type { Site } from '../snapshots/store.ts'
import { originOf } from '../tasks/files.ts'
import { leftoversOf } from '../worktrees/leftovers.ts'
import { type Worktree, wasWrittenSinceSetUp } from '../worktrees/rows.ts'

const BOTH_CHANGED = 'Both changed it. It may hold secrets, so it is not merged: make the change by hand.'

/**
 * Plans how to keep the session's changes to files that git tracks but snapshots leave out as secret, such as an
 * `.npmrc`. One is replaced only while the user's copy is as it was committed, so git can always bring that back.
 */
export const planTrackedSecrets = Effect.fnUntraced(function* (
  site: Site,
  worktree: Worktree,
  base: string | undefined,
  others: readonly Edit[],
) {
  const folder = originOf(site)
  const open = existsSync(site.root)
  const committed = yield* committedIds(folder, base)
  const staged = open ? fieldsOf(yield* git(site, ['ls-files', '-z'])) : []
  const idAsCommitted = Effect.fnUntraced(function* (path: string, file: string) {
    return statOf(file) ? (yield* git(folder, ['hash-object', `--path=${path}`, '--', file])).text.trim() : undefined
  })

  const edits: Edit[] = []
  const conflicts: Conflict[] = []
  for (const path of [...new Set([...committed.keys(), ...staged])].filter(isSecretFile)) {
    const theirs = join(open ? site.root : leftoversOf(site.root), path)
    const ours = join(folder.root, path)
    if ([theirs, ours].some((file) => statOf(file)?.isFile() === false)) continue
    if (statOf(theirs) ? !wasWrittenSinceSetUp(worktree, theirs) : !open) continue
    const [wanted, present] = [yield* idAsCommitted(path, theirs), yield* idAsCommitted(path, ours)]
    if (wanted === committed.get(path) || wanted === present) continue
    if (present !== committed.get(path)) conflicts.push({ path, reason: BOTH_CHANGED })
    else edits.push({ path, before: yield* holdForEdit(site, ours), after: yield* holdForEdit(site, theirs) })
  }
  for (const path of yield* onDisk(() => obstructed(folder.root, [...others, ...edits]))) {
    if (edits.some((edit) => edit.path === path)) conflicts.push({ path, reason: IN_THE_WAY })
  }
  return { edits, conflicts }
})
