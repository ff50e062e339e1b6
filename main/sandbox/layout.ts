import { createHash } from 'node:crypto'
import { cpSync, existsSync } from 'node:fs'
import { basename, delimiter, isAbsolute, join, sep } from 'node:path'
import { Effect } from 'effect'
import type { SandboxNeeds } from '../kit/index.ts'
import type { Variables } from '../processes/index.ts'
import { type Grant, isWithin } from '../processes/sandbox/index.ts'
import { DataFolder } from '../storage/data-folder.ts'
import { stateGrants } from './agent-state.ts'
import { cacheVariables } from './caches.ts'
import type { Level } from './choice.ts'
import { gitGrants } from './git.ts'
import { madeFolder, onDisk } from './run-folder.ts'
import { realPath, type Site, worktreesOf } from './site.ts'

/** What runs inside a boundary. */
export interface Occupant {
  readonly env: Variables
  /** For an outside agent. */
  readonly needs?: SandboxNeeds
  /** Its command, arguments and other words, any of which may be a path that it has to read. */
  readonly words?: readonly string[]
  /** Files in the project in which it keeps permissions of its own. */
  readonly grantFiles?: readonly string[]
}

interface Request {
  readonly site: Site
  readonly level: Level
  readonly occupant: Occupant
  readonly agent: string
  readonly temp: string
  /** A private folder that lasts as long as the process. */
  readonly run: string
  readonly hooksPath?: string
}

const grantsOf = (access: Grant['access'], paths: readonly string[]): Grant[] =>
  paths.filter(existsSync).map((path) => ({ path, access }))

/** Programs, drives and drivers that some systems keep among the sockets of `/run`. */
const KEPT_IN_RUN = ['current-system', 'booted-system', 'opengl-driver', 'media'].map((name) => `/run/${name}`)

/** On Linux a process gets a /tmp of its own, in which the folders that it is known to need still show. */
function privateTmp(temp: string, needed: readonly string[]): Grant[] {
  const inTmp = needed.filter(isAbsolute).flatMap((path) => [path, realPath(path)])
  const tops = inTmp.filter((path) => isWithin('/tmp/', path)).map((path) => path.split(sep).slice(0, 3).join(sep))
  return [{ path: '/tmp', access: 'write', standIn: temp }, ...grantsOf('read', [...new Set(tops)])]
}

/** ssh refuses included settings unless they belong to root or the user, and in a sandbox root's files are nobody's. */
function sshSettings(shown: string): Grant[] {
  const included = ['/etc/ssh/ssh_config.d', '/etc/crypto-policies/back-ends/openssh.config']
  return (process.getuid?.() === 0 ? [] : included.filter(existsSync)).flatMap((path): Grant[] => {
    const standIn = join(shown, basename(path))
    try {
      cpSync(path, standIn, { recursive: true, dereference: true })
      return [{ path: realPath(path), access: 'read', standIn }]
    } catch {
      return [] // ssh could not read them either.
    }
  })
}

/** The part of a boundary that stays the same while a process runs: all but what is hidden by a rule or as a secret. */
export const layoutOf = Effect.fnUntraced(function* (request: Request) {
  const { site, level, occupant, temp, run } = request
  const { env, needs, words = [], grantFiles = [] } = occupant
  const data = yield* DataFolder
  const onLinux = process.platform === 'linux'
  const worktrees = isWithin(data.root, data.worktrees)
    ? []
    : [yield* onDisk(() => realPath(madeFolder(data.worktrees)))]
  // Git prunes a worktree whose `.git` it cannot see.
  const siblings = site.repository && level === 'hides' ? worktreesOf(site.repository.common) : []
  const inData = (paths: readonly string[]): string[] =>
    paths.filter((path) => [data.root, ...worktrees].some((folder) => isWithin(folder, path)))
  const weftsOwn: Grant[] = [
    ...grantsOf('hidden', [data.root, ...worktrees, run]),
    ...grantsOf('read', [join(run, 'shown')]),
    ...(onLinux && level !== 'confines' ? yield* onDisk(() => sshSettings(join(run, 'shown'))) : []),
    ...grantsOf('read', needs ? ['.installed', '.launch'].map((name) => data.path('agents', name)) : []),
    ...grantsOf(
      'read',
      inData(siblings.filter(({ root }) => root !== site.folder).map(({ root }) => join(root, '.git'))),
    ),
    ...grantsOf(
      level === 'hides' ? 'write' : 'read',
      inData([site.folder]).filter((path) => path !== data.root),
    ),
  ]
  if (level === 'hides') return { grants: weftsOwn, env: {} }

  const project = `${basename(site.checkout)}-${createHash('sha256').update(site.checkout).digest('hex').slice(0, 8)}`
  const stashes = data.path('caches', '.stashes', basename(site.folder))
  const ownGit = level === 'confines' ? yield* gitGrants(site, request.hooksPath, stashes) : []
  return yield* onDisk(() => {
    const lasting = madeFolder(data.path('caches', '.agents', encodeURIComponent(request.agent)))
    const [copies, state] = [madeFolder(join(run, 'copies')), madeFolder(join(lasting, 'state'))]
    const places = [site.folder, site.checkout, site.home, site.repository?.common ?? '', data.root, process.execPath]
    const needed = [...places, import.meta.dirname, ...words, ...(env.PATH ?? '').split(delimiter), env.HOME ?? '']
    const grants = [
      ...(onLinux ? privateTmp(temp, needed) : []),
      ...weftsOwn,
      ...grantsOf('write', [temp, ...(needs ? [copies, state] : [])]),
      ...(needs ? stateGrants(needs, { lasting, copies }) : []),
    ]
    // zsh and Claude Code would use /tmp, which on macOS is not the sandbox's own.
    const variables = {
      TMPDIR: temp,
      ...(!onLinux && { TMPPREFIX: join(temp, 'zsh'), CLAUDE_CODE_TMPDIR: temp }),
      ...needs?.stateIn?.(state),
    }
    if (level === 'no-writes') return { grants, env: variables }

    const caches = madeFolder(data.path('caches', project))
    const ownSettings = grantFiles.filter((name) => !name.startsWith('~')).map((name) => join(site.cwd, name))
    grants.push(
      ...(onLinux ? [...grantsOf('hidden', ['/run']), ...grantsOf('read', KEPT_IN_RUN)] : []),
      ...grantsOf('write', [site.folder, caches]),
      ...grantsOf('read', ownSettings.map(realPath)),
      ...ownGit,
    )
    return { grants, env: { ...variables, XDG_RUNTIME_DIR: temp, ...cacheVariables(caches, site, env) } }
  })
})
