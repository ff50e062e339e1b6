import { existsSync } from 'node:fs'
import { rm } from 'node:fs/promises'
import { basename } from 'node:path'
import { Effect } from 'effect'
import type { SessionRecord } from '../../common/sessions.ts'
import { SessionStore } from '../history/index.ts'
import { setAside, workOf } from './checkpoints/changes.ts'
import { dropSpansOf, spansOf } from './checkpoints/rows.ts'
import { onDisk } from './disk.ts'
import { committedIds, findRoot, uncommitted } from './git/repository.ts'
import { rescue } from './saved-work.ts'
import { Sites } from './sites.ts'
import { takeSnapshot } from './snapshots/snapshot.ts'
import type { Site } from './snapshots/store.ts'
import { originOf } from './worktrees/checkout.ts'
import { stagedOf } from './worktrees/closing.ts'
import { dropWorktree, getWorktree, type Worktree, worktreeOf } from './worktrees/rows.ts'
import { Worktrees } from './worktrees/worktrees.ts'

/** Uncommitted work that a worktree began with is its only copy once the user has thrown it out of their own folder. */
const rescueCarried = Effect.fnUntraced(function* (site: Site, { root, base, carried }: Worktree, files: string) {
  if (carried.length === 0) return
  const folder = originOf(site)
  const [then, now] = [yield* committedIds(folder, base), yield* committedIds(folder, 'HEAD')]
  const waiting = new Set((yield* uncommitted(folder)).map(({ path }) => path))
  const undone = carried.filter((path) => !waiting.has(path) && then.get(path) === now.get(path))
  if (undone.length === 0) return
  const present = yield* (yield* Sites).locked(site)(takeSnapshot(folder))
  yield* rescue(site, {
    name: `${basename(root)}-yours`,
    what: 'Uncommitted work that a worktree began with, and that has since left your folder',
    from: present,
    to: files,
    paths: undone,
  })
})

/** A worktree goes with its last session. One with work that never landed stays on disk, or as a patch if it was closed. */
const release = Effect.fnUntraced(function* (session: SessionRecord, site: Site, worktree: Worktree) {
  const { root, snapshots } = worktree
  const others = yield* (yield* SessionStore).existing(worktree.sessions.filter((id) => id !== session.id))
  if (others.length > 0) return
  yield* (yield* Worktrees).stopCheck(root)
  const work = yield* (yield* Sites).locked(site)(workOf(session, { site, worktree }, snapshots.landed))
  const landed = work.edits.length === 0
  if (landed ? (yield* setAside(site, worktree, work.reports)).length > 0 : !existsSync(root)) {
    yield* rescue(site, {
      name: basename(root),
      what: landed
        ? 'What was written in a worktree while its set-up or a check ran, with the work that landed'
        : 'The work of a run that was never kept or pushed',
      from: snapshots.unprepared ?? snapshots.start,
      to: work.to,
    })
  }
  if (landed || !existsSync(root)) yield* rescueCarried(site, worktree, work.to)
  if (landed) yield* (yield* Worktrees).close(root)
  if (landed && (yield* getWorktree(root)).phase === 'closed') {
    yield* onDisk(() => rm(stagedOf(root), { force: true }))
  }
  yield* dropWorktree(root)
})

/** Lets go of a session's checkpoints and worktree. Gives the site whose store may now hold text that nothing needs. */
export const forgetSession = Effect.fnUntraced(function* (session: SessionRecord) {
  const worktree = yield* worktreeOf(session)
  const spans = yield* spansOf(session.id)
  const root =
    worktree?.origin ?? spans[0]?.root ?? (yield* Effect.orElseSucceed(findRoot(session.cwd), () => undefined))
  if (root === undefined) return undefined
  const site = yield* (yield* Sites).at(worktree ?? { root, origin: root, project: session.project })
  if (!existsSync(site.store)) return undefined

  for (const { id, before, after, overwritten } of spans) {
    if (!after || overwritten.length === 0) continue
    yield* rescue(site, {
      name: `${basename(root)}-rewind-${id}`,
      what: 'Edits that a rewind replaced',
      from: after,
      to: before,
      paths: overwritten,
    })
  }
  if (worktree) yield* release(session, site, worktree)
  yield* dropSpansOf(session.id)
  return site
})
