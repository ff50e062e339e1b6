import { existsSync } from 'node:fs'
import { basename } from 'node:path'
import { Effect } from 'effect'
import type { DiskKind, DiskPart } from '../../common/disk.ts'
import { WeftError } from '../../common/errors.ts'
import { SessionStore } from '../history/index.ts'
import { DataFolder } from '../storage/data-folder.ts'
import { backupsOf } from '../storage/database-backups.ts'
import type { Database } from '../storage/database.ts'
import {
  allWorktrees,
  authorOf,
  getWorktree,
  listed,
  onDisk,
  savedWork,
  Sites,
  stateOf,
  taskOf,
  type Worktree,
} from '../workspace/index.ts'
import { clearCaches } from './caches.ts'
import { pathsIn, remove } from './files.ts'

export interface Part extends Omit<DiskPart, 'bytes'> {
  /** Missing where the part may not be cleared. */
  readonly clear?: Effect.Effect<void, WeftError, Database>
}

const kept = (kind: DiskKind, path: string): Part => ({ kind, path })
const removable = (kind: DiskKind, path: string): Part => ({ kind, path, clear: onDisk(() => remove(path)) })
const inside = (folder: string): Effect.Effect<string[]> => Effect.promise(() => pathsIn(folder))

/** An open worktree, or what a closed one left. */
const partOfTask = Effect.fnUntraced(function* (worktree: Worktree) {
  const { root, branch, leftovers } = stateOf(worktree)
  if (!leftovers && !existsSync(root)) return []
  const [session] = yield* (yield* SessionStore).existing([authorOf(yield* taskOf(worktree.task))])
  const name = session?.title || basename(root)
  if (!leftovers) return [{ ...kept('worktrees', root), name, note: branch }]

  // The worktree may be coming back for its files just now.
  const clear = Effect.flatMap(getWorktree(root), ({ phase }) =>
    phase === 'closed'
      ? onDisk(() => remove(leftovers))
      : Effect.fail(new WeftError({ message: `The worktree of “${name}” is in use again, with these files.` })),
  ).pipe((yield* Sites).exclusive(root))
  const note = `Left from its worktree, and in no checkpoint: ${listed((yield* inside(leftovers)).map((path) => basename(path)))}.`
  return [{ ...kept('leftovers', leftovers), name, note, clear }]
})

/** A project's folder ends in a hash. The others hold agents' state and stashes, which cannot be fetched again. */
const cacheParts = Effect.gen(function* () {
  const data = yield* DataFolder
  const trash = data.path('caches', '.trash')
  const projects = (yield* inside(data.path('caches'))).filter((path) => /-[\da-f]{8}$/.test(path))
  return [
    removable('caches', trash),
    ...projects.map((path) => ({
      ...kept('caches', path),
      name: basename(path).replace(/-\w+$/, ''),
      clear: clearCaches(path, trash),
    })),
  ]
})

/** Weft's files by their purpose. A part may lie inside another, and need not exist. */
export const listParts = Effect.gen(function* () {
  const data = yield* DataFolder
  const database = data.path('history.db')
  const parts: Part[] = [
    kept('other', data.root),
    kept('other', data.worktrees),
    ...[database, `${database}-wal`, data.path('agents')].map((path) => kept('history', path)),
    kept('checkpoints', data.path('checkpoints')),
    ...(yield* Effect.forEach(yield* allWorktrees, partOfTask)).flat(),
    ...(yield* savedWork).map(({ path, reason }) => ({
      ...removable('leftovers', path),
      name: basename(path),
      note: reason,
    })),
    ...(yield* cacheParts),
    ...(yield* inside(data.path('agents', '.installed'))).map((path) => ({
      ...kept('agents', path),
      name: basename(path),
    })),
    ...['weft.log', 'weft.log.old'].map((name) => removable('logs', data.path('logs', name))),
    ...(yield* onDisk(() => backupsOf(database))).map((path) => removable('backups', path)),
  ]
  return parts
})
