import { homedir } from 'node:os'
import { basename, dirname, join, relative, resolve, sep } from 'node:path'
import type { SessionRecord } from '../../../common/sessions.ts'
import { isWithin } from '../../paths.ts'
import { worktreesOf } from '../../storage/data-folder.ts'
import { type Disk } from './disk.ts'

/** Where a request is made. Every path is resolved. */
export interface Place {
  readonly cwd: string
  /** The folder that `cwd` stands for: itself, unless it is in a worktree. */
  readonly project: string
  readonly home: string
  readonly worktree?: { readonly root: string; readonly original: string }
  /** The git directories of the repository, wherever `.git` points. */
  readonly gitFolders: readonly string[]
  readonly dataFolder: string
  /** Where new worktrees go, which may be outside the data folder. */
  readonly worktrees: string
  /** The session's own worktree or sample project, inside one of those two. */
  readonly ownFolder?: string
}

export type Whereabouts = Pick<SessionRecord, 'cwd' | 'project' | 'worktree'>

interface Repository {
  readonly root: string
  /** Its git directory, and the one that it shares with other worktrees. */
  readonly own: string
  readonly shared: string
}

function repositoryAt(root: string, disk: Disk): Repository | undefined {
  const git = disk.resolve(root, '.git')
  const entry = disk.entry(git)
  if (entry === 'folder') return { root, own: git, shared: git }
  const target = entry === 'file' && /^gitdir: *(.+?)\s*$/m.exec(disk.text(git))?.[1]
  if (!target) return undefined
  const own = disk.resolve(root, target)
  return { root, own, shared: disk.resolve(own, disk.text(join(own, 'commondir')).trim()) }
}

const repositoryOf = (folder: string, disk: Disk): Repository | undefined =>
  repositoryAt(folder, disk) ?? (dirname(folder) === folder ? undefined : repositoryOf(dirname(folder), disk))

export const repositoryRoot = (folder: string, disk: Disk): string | undefined => repositoryOf(folder, disk)?.root

const asWorktree = (repository: Repository | undefined): Place['worktree'] =>
  repository && repository.own !== repository.shared && basename(repository.shared) === '.git'
    ? { root: repository.root, original: dirname(repository.shared) }
    : undefined

/** The worktree that holds a resolved path, looking only below `top`, which holds the path too. */
export function worktreeBelow(top: string, path: string, disk: Disk): Place['worktree'] {
  let folder = top
  for (const name of path.slice(top.length).split(sep).filter(Boolean)) {
    folder = join(folder, name)
    if (disk.entry(folder) !== 'folder') break
    const worktree = disk.entry(join(folder, '.git')) === 'file' && asWorktree(repositoryAt(folder, disk))
    if (worktree) return worktree
  }
  return undefined
}

export function placeOf(session: Whereabouts, givenDataFolder: string, disk: Disk): Place {
  const real = (path: string): string => disk.resolve('', resolve(path))
  const dataFolder = real(givenDataFolder)
  const cwd = real(session.cwd)
  const repository = repositoryOf(cwd, disk)

  let worktree = asWorktree(repository)
  if (session.worktree) {
    const root = real(session.worktree.root)
    worktree = { root, original: resolve(real(session.project), relative(cwd, root)) }
  }

  const tour = join(dataFolder, 'tour')
  const worktrees = real(worktreesOf(givenDataFolder))
  const inOwnWorktree = [join(dataFolder, 'worktrees'), worktrees].some(
    (folder) => worktree && isWithin(folder, dirname(worktree.root)),
  )
  return {
    cwd,
    project: worktree ? join(worktree.original, relative(worktree.root, cwd)) : cwd,
    home: real(homedir()),
    worktree,
    gitFolders: repository ? [repository.own, repository.shared] : [],
    dataFolder,
    worktrees,
    ownFolder: inOwnWorktree ? worktree?.root : isWithin(tour, cwd) ? tour : undefined,
  }
}
