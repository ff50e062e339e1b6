import { existsSync, readFileSync } from 'node:fs'
import { join, resolve } from 'node:path'
import { Effect } from 'effect'
import { WeftError } from '../../../common/errors.ts'
import type { SessionRecord } from '../../../common/sessions.ts'
import { SessionStore } from '../../history/index.ts'
import { spansOfTask } from '../checkpoints/rows.ts'
import { onDisk } from '../disk.ts'
import { Sites } from '../sites.ts'
import { takeSnapshot } from '../snapshots/snapshot.ts'
import type { Site } from '../snapshots/store.ts'
import { updateWorktree, type Worktree } from '../worktrees/rows.ts'
import { authorOf, taskOf, type TaskRecord } from './rows.ts'

/** A work tree of a task's: its worktree, or else the user's folder. */
export interface TaskFiles {
  readonly task: TaskRecord
  readonly site: Site
  readonly worktree?: Worktree
}

export interface WorktreeFiles extends TaskFiles {
  readonly worktree: Worktree
}

/** The user's checkout of the same repository. */
export const originOf = (site: Site): Site => ({ ...site, root: site.origin, gitFolder: undefined })

export const hasMoved = ({ origin }: Pick<Worktree, 'origin'>): boolean => !existsSync(join(origin, '.git'))

/** Whether the worktree's folder is there, and whole. */
export const isOnDisk = ({ root, phase, building, snapshots }: Worktree): boolean =>
  phase !== 'closed' && !building && snapshots.start !== undefined && existsSync(join(root, '.git'))

/** The git folder that a worktree's `.git` file names. It is read once, before an agent is confined there. */
export const gitFolderNamedIn = (root: string): Effect.Effect<string, WeftError> =>
  onDisk(() => resolve(root, readFileSync(join(root, '.git'), 'utf8').replace('gitdir:', '').trim()))

export const requireWorktree = ({ worktree }: TaskRecord): Effect.Effect<Worktree, WeftError> =>
  worktree
    ? Effect.succeed(worktree)
    : Effect.fail(new WeftError({ message: 'This task has no worktree: it works in your own folder.' }))

export const filesInWorktree = Effect.fnUntraced(function* (task: TaskRecord) {
  let worktree = yield* requireWorktree(task)
  if (hasMoved(worktree)) {
    return yield* new WeftError({
      message: `The repository is no longer at ${worktree.origin}. If you moved it, point Weft at the new place: choose “Find the folder…” in the overview, or run weft tasks --moved-to FOLDER ${task.id}.`,
    })
  }
  if (!worktree.gitFolder && isOnDisk(worktree)) {
    worktree = yield* updateWorktree(worktree.root, { gitFolder: yield* gitFolderNamedIn(worktree.root) })
  }
  const files: WorktreeFiles = { task, worktree, site: yield* (yield* Sites).at(worktree) }
  return files
})

/** The same, from the task's record as it is now. */
export const worktreeFilesOf = (id: string): ReturnType<typeof filesInWorktree> =>
  Effect.flatMap(taskOf(id), filesInWorktree)

/** Where a session's agent works. Fails with the reason when that has no git features. */
export const filesOfSession = Effect.fnUntraced(function* (task: TaskRecord, session: SessionRecord) {
  const files: TaskFiles =
    session.worktree && task.worktree
      ? yield* filesInWorktree(task)
      : { task, site: yield* (yield* Sites).inFolder(session.cwd) }
  return files
})

export const authorSession = (task: TaskRecord): Effect.Effect<SessionRecord, WeftError, SessionStore> =>
  Effect.flatMap(SessionStore, (store) => store.get(authorOf(task)))

/** Where the task's work is now. Once it has been kept or has landed, that is the user's folder. */
export const filesOfTask = Effect.fnUntraced(function* (task: TaskRecord) {
  if (!task.worktree) return yield* filesOfSession(task, yield* authorSession(task))
  const own = yield* filesInWorktree(task)
  const files: TaskFiles = task.outcome ? { task, site: originOf(own.site) } : own
  return files
})

/** A snapshot of the files as they are, or as they would come back in a closed worktree. */
export const present = Effect.fnUntraced(function* ({ task, site, worktree }: TaskFiles) {
  if (!worktree || isOnDisk(worktree)) return yield* takeSnapshot(site)
  const last = (yield* spansOfTask(task.id, site.root)).at(-1)
  const snapshot = worktree.snapshots.final ?? last?.after ?? last?.before ?? worktree.snapshots.start
  return snapshot ?? (yield* new WeftError({ message: 'The worktree is still being made.' }))
})

/** The sessions that are in a turn, in any process. */
export const sessionsInTurn = Effect.gen(function* () {
  const elsewhere = yield* (yield* SessionStore).leasedElsewhere
  return new Set([...(yield* Sites).turns, ...elsewhere.keys()])
})

export const requireIdle = Effect.fnUntraced(function* ({ sessions }: Pick<TaskRecord, 'sessions'>) {
  const busy = yield* sessionsInTurn
  if (sessions.some((id) => busy.has(id))) {
    return yield* new WeftError({ message: 'An agent is still working on these files. Wait for it, or stop it first.' })
  }
})
