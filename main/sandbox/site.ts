import { existsSync, readdirSync, realpathSync } from 'node:fs'
import { homedir } from 'node:os'
import { basename, dirname, join, relative, resolve } from 'node:path'
import type { SessionRecord } from '../../common/sessions.ts'
import { smallText } from '../policy/index.ts'

export interface Repository {
  readonly root: string
  /** Its git folder, and the one that it shares with other worktrees. */
  readonly own: string
  readonly common: string
}

/** Where a session works. Links are resolved in every path. */
export interface Site {
  readonly cwd: string
  readonly home: string
  /** What it may write under `auto`: its whole worktree, or else its folder. */
  readonly folder: string
  /** The user's folder that `cwd` stands for, and the top of the user's checkout. */
  readonly project: string
  readonly checkout: string
  readonly repository?: Repository
  /** Set in a worktree of Weft's. */
  readonly branch?: string
}

/** Resolves the links in as much of a path as exists. */
export function realPath(path: string): string {
  try {
    return realpathSync.native(path)
  } catch {
    return dirname(path) === path ? path : join(realPath(dirname(path)), basename(path))
  }
}

const pathIn = (file: string, prefix = ''): string | undefined => {
  const text = smallText(file)?.trim()
  return text?.startsWith(prefix) ? realPath(resolve(dirname(file), text.slice(prefix.length))) : undefined
}

function repositoryOf(folder: string): Repository | undefined {
  const dotGit = join(folder, '.git')
  if (!existsSync(dotGit)) return dirname(folder) === folder ? undefined : repositoryOf(dirname(folder))
  const own = pathIn(dotGit, 'gitdir: ') ?? realPath(dotGit)
  return { root: folder, own, common: pathIn(join(own, 'commondir')) ?? own }
}

/** The worktrees of a repository as it records them, which an agent's `.git` file has no say in. */
export function worktreesOf(common: string): Repository[] {
  const list = join(common, 'worktrees')
  return (existsSync(list) ? readdirSync(list) : []).flatMap((name) => {
    const dotGit = pathIn(join(list, name, 'gitdir'))
    return dotGit ? [{ root: dirname(dotGit), own: join(list, name), common }] : []
  })
}

export function siteOf(session: Pick<SessionRecord, 'cwd' | 'project' | 'worktree'>): Site {
  const [cwd, home] = [realPath(session.cwd), realPath(homedir())]
  if (!session.worktree) {
    const repository = repositoryOf(cwd)
    // A repository of dotfiles does not make the whole home a project.
    const checkout = repository && repository.root !== home ? repository.root : cwd
    return { cwd, home, folder: cwd, project: cwd, checkout, repository }
  }
  const [folder, project] = [realPath(session.worktree.root), realPath(session.project)]
  const checkout = resolve(project, relative(cwd, folder))
  const origin = repositoryOf(checkout)
  const repository = origin && worktreesOf(origin.common).find(({ root }) => root === folder)
  return { cwd, home, folder, project, checkout, repository, branch: session.worktree.branch }
}
