import { join } from 'node:path'
import { Effect } from 'effect'
import type { SessionRecord } from '../../../common/sessions.ts'
import type { KeepResult } from '../../../common/workspace.ts'
import { setAside, workOf } from '../checkpoints/changes.ts'
import { applyUndoably } from '../checkpoints/record.ts'
import { isMisspelt, statOf } from '../disk.ts'
import { misspeltSince, visibleIn } from '../git/repository.ts'
import { present, requireIdle } from '../session-files.ts'
import { Sites } from '../sites.ts'
import { planMerge } from '../snapshots/merge.ts'
import { takeSnapshot, uncoveredBy } from '../snapshots/snapshot.ts'
import type { Site } from '../snapshots/store.ts'
import { listed } from '../wording.ts'
import { originOf } from '../worktrees/checkout.ts'
import { leftoversOf } from '../worktrees/leftovers.ts'
import { requireWorktree, updateWorktree, wasWrittenSinceSetUp, type Worktree } from '../worktrees/rows.ts'
import { Worktrees } from '../worktrees/worktrees.ts'
import { planTrackedSecrets } from './tracked-secrets.ts'

/** Files that the session wrote and the user would expect, but that no snapshot holds. */
const unkeepable = Effect.fnUntraced(function* (site: Site, worktree: Worktree, snapshot: string) {
  if (!statOf(site.root)) return []
  const isUncovered = yield* uncoveredBy(site, snapshot)
  const candidates = new Set([...(yield* visibleIn(site)), ...worktree.copied].filter(isUncovered))
  return [...candidates].filter((path) => !isMisspelt(path) && wasWrittenSinceSetUp(worktree, join(site.root, path)))
})

const noteOn = (paths: readonly string[], say: (names: string) => string): string[] =>
  paths.length > 0 ? [say(listed(paths))] : []

/** Applies a worktree's changes to the user's folder, all or none, and then cleans the worktree up. */
export const keep = Effect.fnUntraced(function* (session: SessionRecord) {
  const sites = yield* Sites
  const worktree = yield* requireWorktree(session)
  yield* requireIdle(worktree.sessions)
  yield* (yield* Worktrees).stopCheck(worktree.root)
  const site = yield* sites.at(worktree)
  const folder = originOf(site)

  const result: KeepResult = yield* Effect.gen(function* () {
    const { kept } = worktree.snapshots
    // After a keep only what is new is applied. With nothing new, the user wants the whole of it once more.
    const since = kept === (yield* present({ site, worktree })) ? undefined : kept
    const work = yield* workOf(session, { site, worktree }, since)
    const ours = yield* takeSnapshot(folder)
    const merge = yield* planMerge(folder, { base: work.from, ours, theirs: work.to }, work.edits)
    const secrets = yield* planTrackedSecrets(site, worktree, merge.edits)
    const conflicts = [...merge.conflicts, ...secrets.conflicts]
    if (conflicts.length > 0) return { conflicts, applied: 0, notes: [] }

    const edits = [...merge.edits, ...secrets.edits]
    const secretPaths = secrets.edits.map(({ path }) => path)
    const left = (yield* unkeepable(site, worktree, work.to)).filter((path) => !secretPaths.includes(path))
    const notes = [
      ...noteOn(
        secretPaths,
        (names) =>
          `Also applied: ${names}. Weft neither shows nor undoes changes to files that may hold secrets, so check them with git diff.`,
      ),
      ...noteOn(
        left,
        (names) => `Ignored, secret and very large files are not applied: find ${names} in ${leftoversOf(site.root)}.`,
      ),
      ...noteOn(
        statOf(site.root) ? yield* misspeltSince(site, worktree.readyAt ?? Infinity) : [],
        (names) => `Files whose names are not UTF-8 are not applied: find ${names} in ${leftoversOf(site.root)}.`,
      ),
      ...noteOn(
        yield* setAside(site, worktree, work.reports),
        (names) =>
          `What was written while the set-up or a check ran is not applied: ${names}. If any of it is yours, Continue brings it back.`,
      ),
    ]
    const span = { sessionId: session.id, kind: 'keep', label: 'Kept in your folder', before: ours } as const
    const undo = edits.length > 0 ? yield* applyUndoably(folder, span, edits) : undefined
    yield* updateWorktree(worktree.root, { snapshots: { kept: work.to, landed: work.to } })
    return { conflicts, applied: edits.length, undo, notes }
  }).pipe(sites.locked(site))

  if (result.conflicts.length > 0) return result
  return { ...result, notes: [...result.notes, ...(yield* (yield* Worktrees).close(worktree.root, 'kept'))] }
}, Effect.uninterruptible)
