import { Effect } from 'effect'
import type { SessionRecord } from '../../../common/sessions.ts'
import { SessionStore } from '../../history/index.ts'
import { Sandbox } from '../../sandbox/index.ts'
import { branchesOf, currentBranch } from '../git/repository.ts'
import { ask, git } from '../git/run.ts'
import { Sites } from '../sites.ts'
import { worktreeFilesOf, type WorktreeFiles } from '../tasks/files.ts'
import { allWorktrees, updateWorktree, worktreeOf } from './rows.ts'

/** Renames a worktree's branch, if that is still checked out there. It can be run again after a kill. */
export const renameBranch = Effect.fnUntraced(function* ({ task, site, worktree }: WorktreeFiles, branch: string) {
  const current = yield* currentBranch(site)
  if (current !== worktree.branch && current !== branch) return
  if (current !== branch) yield* git(site, ['branch', '--move', branch])
  const store = yield* SessionStore
  for (const id of task.sessions) yield* store.update(id, { worktree: { root: site.root, branch } })
  yield* updateWorktree(site.root, { branch, flatBranch: undefined })
})

/** Whether a remote or another task knows the branch by its name. */
const isKnownElsewhere = Effect.fnUntraced(function* ({ site, worktree: { origin, branch } }: WorktreeFiles) {
  if ((yield* allWorktrees).some((other) => other.origin === origin && other.target === branch)) return true
  if ((yield* branchesOf(site)).some((name) => name.endsWith(`/${branch}`) && !name.startsWith('weft/'))) return true
  return (yield* ask(site, 'config', `branch.${branch}.merge`)) === `refs/heads/${branch}`
})

/**
 * A confined agent can commit only on a branch whose ref has a folder to itself, so `weft/NAME` becomes `weft/ID/NAME`
 * before one starts there.
 */
export const nestFlatBranch = Effect.fnUntraced(function* (session: SessionRecord) {
  const worktree = yield* worktreeOf(session)
  if (!worktree?.flatBranch || (yield* (yield* Sandbox).level(session)) !== 'confines') return
  yield* Effect.gen(function* () {
    const files = yield* worktreeFilesOf(worktree.task)
    const { task, branch, flatBranch } = files.worktree
    if (branch !== flatBranch || (yield* isKnownElsewhere(files))) return
    yield* renameBranch(files, branch.replace('/', `/${task}/`))
  }).pipe((yield* Sites).exclusive(worktree.root))
})
