import { randomUUID } from 'node:crypto'
import { mkdir, rename } from 'node:fs/promises'
import { join } from 'node:path'
import { Effect } from 'effect'
import { WeftError } from '../../common/errors.ts'
import { isAlive } from '../processes/index.ts'
import { Database } from '../storage/database.ts'
import { currentTasks, onDisk, statOf, type TaskRecord } from '../workspace/index.ts'
import { pathsIn, remove } from './files.ts'

const RECENT_SESSIONS = 200

const runsCommand = ({ check, worktree }: TaskRecord): boolean =>
  worktree?.phase === 'preparing' || (check?.runner !== undefined && isAlive(check.runner))

/** A package manager may fail when its cache goes while it runs. */
const requireRest = Effect.gen(function* () {
  const turn = yield* (yield* Database).read((sql) => sql.get('SELECT 1 FROM leases'))
  if (turn || (yield* currentTasks(RECENT_SESSIONS)).some(runsCommand)) {
    return yield* new WeftError({
      message: 'A turn, set-up or check is running, and may be using the caches. Clear them when it has ended.',
    })
  }
})

/**
 * Empties a project's caches. Its folder stays, since a sandbox may have it mounted, and so do the links to the user's
 * settings in each tool's folder. The rest goes through `trash`, so that a kill leaves no half of a package in a cache.
 */
export const clearCaches = (folder: string, trash: string): Effect.Effect<void, WeftError, Database> =>
  Effect.andThen(
    requireRest,
    onDisk(async () => {
      await mkdir(trash, { recursive: true })
      for (const tool of await pathsIn(folder)) {
        for (const path of await pathsIn(tool)) {
          if (!statOf(path)?.isSymbolicLink()) await rename(path, join(trash, randomUUID()))
        }
      }
      await remove(trash)
    }),
  )
