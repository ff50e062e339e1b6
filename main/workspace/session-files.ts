import { existsSync } from 'node:fs'
import { Effect } from 'effect'
import { WeftError } from '../../common/errors.ts'
import type { SessionRecord } from '../../common/sessions.ts'
import { SessionStore } from '../history/index.ts'
import { spansIn } from './checkpoints/rows.ts'
import { Sites } from './sites.ts'
import { takeSnapshot } from './snapshots/snapshot.ts'
import type { Site } from './snapshots/store.ts'
import { type Worktree, worktreeOf } from './worktrees/rows.ts'

/** Where a session's files are. */
export interface SessionFiles {
  readonly site: Site
  readonly worktree?: Worktree
}

/** Fails with the reason when the session has no git features. */
export const filesOfSession = Effect.fnUntraced(function* (session: SessionRecord) {
  const sites = yield* Sites
  const worktree = yield* worktreeOf(session)
  const files: SessionFiles = { worktree, site: yield* worktree ? sites.at(worktree) : sites.inFolder(session.cwd) }
  return files
})

/** A snapshot of the files as they are, or as they would come back in a closed worktree. Hold the store's lock. */
export const present = Effect.fnUntraced(function* ({ site, worktree }: SessionFiles) {
  if (!worktree || (existsSync(site.root) && worktree.phase !== 'closed')) return yield* takeSnapshot(site)
  const last = (yield* spansIn(site.root)).at(-1)
  return worktree.snapshots.final ?? last?.after ?? last?.before ?? worktree.snapshots.start
})

/** The sessions that are in a turn, in any process. */
export const sessionsInTurn = Effect.gen(function* () {
  const elsewhere = yield* (yield* SessionStore).leasedElsewhere
  return new Set([...(yield* Sites).turns, ...elsewhere.keys()])
})

export const requireIdle = Effect.fnUntraced(function* (sessionIds: readonly string[]) {
  const busy = yield* sessionsInTurn
  if (sessionIds.some((id) => busy.has(id))) {
    return yield* new WeftError({ message: 'An agent is still working on these files. Wait for it, or stop it first.' })
  }
})
