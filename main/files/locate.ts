import { existsSync } from 'node:fs'
import { isAbsolute, relative, resolve } from 'node:path'
import { Effect } from 'effect'
import { WeftError } from '../../common/errors.ts'
import type { SessionRecord } from '../../common/sessions.ts'
import { expandHome } from '../storage/data-folder.ts'

type Place = Pick<SessionRecord, 'cwd' | 'project'>

/** The session's folder, or its project once its worktree has been removed. */
export function presentFolder({ cwd, project }: Place): Effect.Effect<string, WeftError> {
  const folder = [cwd, project].find(existsSync)
  return folder
    ? Effect.succeed(folder)
    : Effect.fail(new WeftError({ message: `The folder ${cwd} no longer exists.` }))
}

/** Where the file that a session calls `named` is now. */
export function locate({ cwd, project }: Place, named: string): { path: string; fromProject: boolean } {
  const path = resolve(cwd, expandHome(named))
  const inside = relative(cwd, path)
  const fromProject = cwd !== project && !existsSync(cwd) && !isAbsolute(inside) && !/^\.\.($|[/\\])/.test(inside)
  return { path: fromProject ? resolve(project, inside) : path, fromProject }
}
