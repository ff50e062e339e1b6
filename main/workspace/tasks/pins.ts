import { Effect } from 'effect'
import type { WeftError } from '../../../common/errors.ts'
import { type Checkout, git } from '../git/run.ts'
import type { Worktree } from '../worktrees/rows.ts'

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
