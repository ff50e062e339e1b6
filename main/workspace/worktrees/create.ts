import { randomBytes } from 'node:crypto'
import { existsSync } from 'node:fs'
import { mkdir, rm } from 'node:fs/promises'
import { basename, dirname, join, relative } from 'node:path'
import { Effect } from 'effect'
import { WeftError } from '../../../common/errors.ts'
import type { SessionRecord } from '../../../common/sessions.ts'
import { DataFolder } from '../../storage/data-folder.ts'
import { spansOf } from '../checkpoints/rows.ts'
import { onDisk } from '../disk.ts'
import { commitOf } from '../git/repository.ts'
import { git } from '../git/run.ts'
import { filesOfSession, present } from '../session-files.ts'
import { Sites } from '../sites.ts'
import { takeSnapshot } from '../snapshots/snapshot.ts'
import { freeBranch } from './branch-name.ts'
import { checkOut, overlay, unregister } from './checkout.ts'
import { addWorktree, type Worktree } from './rows.ts'

interface WorktreeRequest {
  /** The user's folder, with links resolved. */
  readonly project: string
  readonly branch: string
  /** The user chose the name, so it is not to be altered. */
  readonly exact?: boolean
  /** A revision to start from, instead of the folder's present state. */
  readonly base?: string
  /** For a fork: the snapshot to start with, and what is inherited from the worktree that it comes from. */
  readonly files?: string
  readonly parent?: Worktree
}

/** Where a session works: the place in the worktree that matches the folder that the user chose. */
export const folderIn = ({ root, origin, project }: Worktree): string => join(root, relative(origin, project))

export const createWorktree = Effect.fnUntraced(function* (request: WorktreeRequest) {
  const { project, parent } = request
  const sites = yield* Sites
  const origin = yield* sites.inFolder(project)
  const root = (yield* DataFolder).path('worktrees', `${basename(origin.root)}-${randomBytes(4).toString('hex')}`)
  const site = { ...origin, root }

  const base = yield* commitOf(origin, request.base ?? 'HEAD')
  if (request.base !== undefined && !base) {
    return yield* new WeftError({ message: `${origin.root} has no branch, tag or commit named “${request.base}”.` })
  }

  return yield* Effect.gen(function* () {
    const branch = yield* freeBranch(origin, request.branch, request.exact)
    const files = request.files ?? (request.base === undefined ? yield* takeSnapshot(origin) : undefined)
    const undo = Effect.all([
      onDisk(() => rm(root, { recursive: true, force: true })),
      unregister(site),
      git(origin, ['update-ref', '-d', `refs/heads/${branch}`, base ?? '']),
    ])
    return yield* Effect.gen(function* () {
      yield* onDisk(() => mkdir(dirname(root), { recursive: true, mode: 0o700 }))
      yield* checkOut(site, branch, base)
      const carried = files === undefined ? [] : yield* overlay(site, files)
      return yield* addWorktree({
        root,
        origin: origin.root,
        project,
        branch,
        base,
        phase: 'preparing',
        sessions: [],
        snapshots: { start: parent?.snapshots.start ?? (yield* takeSnapshot(site)) },
        begun: parent !== undefined,
        carried: parent?.carried ?? carried,
        copied: [],
      })
    }).pipe(Effect.onError(() => Effect.ignore(undo)))
  }).pipe(sites.locked(site))
})

/** A worktree with a session's files as they were after the turn that holds `item`, or as they are now. */
export const forkWorktree = Effect.fnUntraced(function* (
  session: SessionRecord,
  item: number | undefined,
  branch: string,
) {
  const source = yield* filesOfSession(session)
  const { site, worktree: parent } = source
  const turns = (yield* spansOf(session.id)).filter(({ kind }) => kind === 'turn')
  const index = turns.findLastIndex((turn) => (turn.item ?? 0) <= (item ?? -1))
  if (item !== undefined && index < 0) {
    return yield* new WeftError({
      message: 'That turn has no checkpoint, so the fork cannot have the files of that time.',
    })
  }
  const then = index < 0 ? undefined : (turns[index]?.after ?? turns[index + 1]?.before)
  const files = then ?? (yield* (yield* Sites).locked(site)(present(source)))
  const base = existsSync(site.root) ? yield* commitOf(site, 'HEAD') : parent?.head
  return yield* createWorktree({ project: session.project, branch, base, files, parent })
})
