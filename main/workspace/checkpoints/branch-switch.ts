import { Effect } from 'effect'
import type { WeftError } from '../../../common/errors.ts'
import { isSecretFile } from '../../../common/secret-files.ts'
import { isMisspelt } from '../disk.ts'
import { git, linesOf } from '../git/run.ts'
import { SUBMODULE, treeEdits } from '../git/trees.ts'
import { deriveSnapshot } from '../snapshots/convert.ts'
import type { Site } from '../snapshots/store.ts'
import type { TaskFiles } from '../tasks/files.ts'
import { updateWorktree } from '../worktrees/rows.ts'
import type { Notice } from './overlap.ts'
import { restartSpan } from './rows.ts'

export interface Head {
  readonly commit?: string
  /** `HEAD` when it is detached. */
  readonly ref?: string
  /** The refs of all branches. */
  readonly branches?: readonly string[]
}

export const headOf = (site: Site): Effect.Effect<Head> =>
  git(site, ['rev-parse', 'HEAD', '--symbolic-full-name', 'HEAD', '--branches']).pipe(
    Effect.map(linesOf),
    Effect.map(([commit, ref, ...branches]): Head => ({ commit, ref, branches })),
    Effect.orElseSucceed(() => ({})),
  )

/** The commit at which the latest switch arrived, and when that commit was made. */
const arrivalOf = (site: Site): Effect.Effect<{ commit: string; madeAt: number } | undefined, WeftError> =>
  Effect.map(
    git(site, ['log', '--walk-reflogs', '--no-show-signature', '--max-count=200', '--format=%H %ct %gs', 'HEAD', '--']),
    ({ text }) => {
      const [, commit, seconds] = /^(\w+) (\d+) checkout: /m.exec(text) ?? []
      return commit ? { commit, madeAt: Number(seconds) * 1000 } : undefined
    },
  )

/**
 * When a turn has switched to another branch, what differs between the branches is not its work. The turn then counts
 * from the files as the switch left them, which this gives.
 */
export const followSwitch = Effect.fnUntraced(function* (
  { task, site, worktree }: TaskFiles,
  turn: { id: number; before: string; startedAt: number; head: Head },
  now: Head,
) {
  const unchanged = { before: turn.before, notices: [] as Notice[] }
  const from = turn.head.commit
  const arrival = from && now.ref !== turn.head.ref ? yield* arrivalOf(site) : undefined
  if (!from || !arrival) return unchanged
  const branch = now.ref?.replace('refs/heads/', '') ?? 'HEAD'
  if (arrival.commit === from || arrival.madeAt > turn.startedAt) {
    // Weft commits on the task's branch, so that must never become one of the user's.
    const isNewBranch = now.ref?.startsWith('refs/heads/') && !turn.head.branches?.includes(now.ref)
    if (worktree && isNewBranch) yield* updateWorktree(site.root, { branch })
    return unchanged
  }

  const edits = (yield* treeEdits(site, from, arrival.commit)).filter(
    ({ path, before, after }) => (after ?? before)?.mode !== SUBMODULE && !isSecretFile(path) && !isMisspelt(path),
  )
  const before = yield* deriveSnapshot(site, turn.before, { committed: { repository: site, edits } })
  yield* restartSpan(turn.id, before)
  if (worktree && branch !== worktree.branch && arrival.madeAt <= task.createdAt)
    yield* updateWorktree(site.root, { base: arrival.commit })
  const title = `The folder was switched to ${branch === 'HEAD' ? 'a detached head' : branch} during this turn`
  const notice: Notice = {
    kind: 'notice',
    severity: 'warning',
    title,
    description: "What the switch changed is not counted as the agent's work.",
  }
  return { before, notices: [notice] }
})
