import { existsSync } from 'node:fs'
import { cp, rename, rm } from 'node:fs/promises'
import { basename, dirname, join, relative, sep } from 'node:path'
import { Effect } from 'effect'
import { WeftError } from '../../../common/errors.ts'
import { SessionStore } from '../../history/index.ts'
import { projectKey, SettingsFile } from '../../settings/index.ts'
import { Database } from '../../storage/database.ts'
import { WORKSPACE_TOPIC } from '../checkpoints/rows.ts'
import { onDisk } from '../disk.ts'
import { commitOf, gitPath } from '../git/repository.ts'
import { git } from '../git/run.ts'
import { Sites } from '../sites.ts'
import { borrowedBy } from '../snapshots/borrow.ts'
import { digestOf } from '../snapshots/store.ts'
import { allWorktrees, putWorktree } from '../worktrees/rows.ts'
import { hasMoved } from './files.ts'
import type { TaskRecord } from './rows.ts'

/** A session in the new place has already made a store there. It gets the objects of the old one, borrowed ones too. */
const adoptObjects = (from: string, to: string): Effect.Effect<void, WeftError> =>
  onDisk(async () => {
    for (const objects of [join(from, 'objects'), borrowedBy({ store: from, env: {} })].filter(existsSync)) {
      await cp(objects, join(to, 'objects'), {
        recursive: true,
        force: false,
        filter: (path) => basename(path) !== 'info',
      })
    }
    await rm(from, { recursive: true })
  })

/** Points every task, session, checkpoint and setting of a repository at the folder to which it was moved. */
export const relocate = Effect.fnUntraced(function* ({ worktree }: TaskRecord, folder: string) {
  if (!worktree || !hasMoved(worktree))
    return yield* new WeftError({ message: "This task's repository is where it was." })
  const site = yield* (yield* Sites).inFolder(folder)
  const old = worktree.origin
  const known = worktree.head ?? worktree.base
  if (known && !(yield* commitOf(site, known))) {
    return yield* new WeftError({
      message: `${site.root} is not the repository that was at ${old}: it lacks the task's commits.`,
    })
  }
  const moved = (path: string): string =>
    relative(old, path).startsWith('..') ? path : join(site.root, relative(old, path))
  const worktrees = (yield* allWorktrees).filter(({ origin }) => origin === old)
  const registry = yield* gitPath(site, 'worktrees')
  const open = worktrees.filter(({ root }) => existsSync(root))
  const gitFolderOf = ({ gitFolder, root }: (typeof open)[number]): string =>
    join(registry, basename(gitFolder ?? root))
  if (!open.every((each) => existsSync(gitFolderOf(each)))) {
    return yield* new WeftError({ message: `${site.root} is another clone: it does not know the worktrees of ${old}.` })
  }
  yield* git(site, ['worktree', 'repair', ...open.map(({ root }) => root)])

  const store = join(dirname(site.store), digestOf(old))
  if (existsSync(store))
    yield* existsSync(site.store) ? adoptObjects(store, site.store) : onDisk(() => rename(store, site.store))
  const sessionIds = yield* (yield* Database).transaction((sql) => {
    for (const each of worktrees) {
      putWorktree(sql, { ...each, origin: site.root, project: moved(each.project), gitFolder: gitFolderOf(each) })
    }
    sql.run('UPDATE checkpoints SET origin = ?2, root = iif(root = ?1, ?2, root) WHERE origin = ?1', old, site.root)
    sql.run(`UPDATE tasks SET record = json_remove(record, '$.shown') WHERE record ->> 'shownIn' = ?`, old)
    const inside = `SELECT id FROM sessions WHERE NOT hidden AND (project = ?1 OR substr(project, 1, length(?2)) = ?2)`
    return sql.all<{ id: string }>(inside, old, old + sep).map(({ id }) => id)
  }, WORKSPACE_TOPIC)

  const sessions = yield* SessionStore
  for (const id of sessionIds) {
    yield* sessions.update(id, ({ cwd, project, worktree: own }) => ({
      cwd: own ? cwd : moved(cwd),
      project: moved(project),
    }))
  }
  yield* (yield* SettingsFile).update((settings) =>
    [...new Set(worktrees.map(({ project }) => project))].flatMap((project) => {
      const value = settings.projects?.[projectKey(settings, project)]
      const key = projectKey(settings, moved(project))
      return value && !settings.projects?.[key] ? [{ path: ['projects', key], value }] : []
    }),
  )
})
