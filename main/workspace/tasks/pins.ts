import { Effect } from 'effect'
import type { WeftError } from '../../../common/errors.ts'
import { type Checkout, git } from '../git/run.ts'
import type { WorktreePatch } from '../worktrees/rows.ts'

/**
 * Keeps `git gc` from the trees that a patch is about to put into a worktree's record, or lets go of those that it
 * clears. Refs to trees do not show in `git log --all`.
 */
export function pinTrees(repository: Checkout, task: string, patch: WorktreePatch): Effect.Effect<unknown, WeftError> {
  const { start, aside } = patch
  const trees = {
    ...('start' in patch && { 'start-base': start?.base, 'start-files': start?.files }),
    ...('aside' in patch && { 'aside-before': aside?.before, 'aside-after': aside?.after }),
  }
  const input = Object.entries(trees)
    .map(([name, tree]) => `${tree ? 'update' : 'delete'} refs/weft/${task}/${name}${tree ? ` ${tree}` : ''}\n`)
    .join('')
  return input ? git(repository, ['update-ref', '--stdin'], { input }) : Effect.void
}
