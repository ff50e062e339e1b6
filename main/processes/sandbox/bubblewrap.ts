import { readdirSync, readlinkSync, statSync } from 'node:fs'
import { basename, dirname, join } from 'node:path'
import { isWithin } from '../../paths.ts'
import { type Boundary, type Grant, outerFirst } from './boundary.ts'
import { systemProgram } from './programs.ts'

/** Git follows this many links to decide where a file's lock goes. */
const LINKS_THAT_GIT_FOLLOWS = 5
/** The user id that root gets in a sandbox in which others are started. */
const ORDINARY_USER = '1000'

const isRoot = process.getuid?.() === 0

const below = ({ path }: Grant, grants: readonly Grant[]): Grant[] =>
  grants.filter((grant) => grant.path !== path && isWithin(path, grant.path))

/** A file becomes a device that cannot be opened. A folder that cannot be entered keeps git from seeing deletions. */
function hide(grant: Grant, grants: readonly Grant[]): string[] {
  const stats = statSync(grant.path, { throwIfNoEntry: false })
  if (!stats) return []
  if (!stats.isDirectory()) return ['--ro-bind', grant.standIn ?? '/dev/null', grant.path]
  return ['--perms', below(grant, grants).length > 0 ? '0755' : '0000', '--tmpfs', grant.path]
}

function scratch({ path }: Grant, grants: readonly Grant[]): string[] {
  const entries = readdirSync(path, { withFileTypes: true }).flatMap((entry) => {
    const child = join(path, entry.name)
    if (entry.isSymbolicLink()) return ['--symlink', readlinkSync(child), child]
    const replaced = grants.some((grant) => grant.path === child && grant.access !== 'hidden')
    // Another program's lock would never go away here.
    return replaced || entry.name.endsWith('.lock') ? [] : ['--ro-bind-try', child, child]
  })
  return ['--tmpfs', path, ...entries]
}

/** A chain of links to the real file, long enough for git to stop short of it and put the lock in the scratch folder. */
function lockable({ path }: Grant): string[] {
  const real = join(dirname(path), '.weft-real')
  const links = [
    path,
    ...Array.from({ length: LINKS_THAT_GIT_FOLLOWS }, (_, index) => `${real}-${basename(path)}-${index}`),
  ]
  const chain = links.flatMap((link, index) => ['--symlink', links[index + 1] ?? join(real, basename(path)), link])
  return ['--ro-bind', dirname(path), real, ...chain]
}

/**
 * Renaming a folder would carry a protected file to a path that the next sandbox leaves open. A mount point cannot be
 * renamed, even under a later mount, which in turn lets files move in and out of the folder as usual.
 */
function writable(grant: Grant, grants: readonly Grant[]): string[] {
  const isInScratch = grants.some(({ path, access }) => access === 'scratch' && path === dirname(grant.path))
  // Unlike a mount, a link can be replaced, which is how most programs save a file.
  if (grant.standIn && isInScratch && statSync(grant.standIn).isFile()) return ['--symlink', grant.standIn, grant.path]
  const bind = ['--bind-try', grant.standIn ?? grant.path, grant.path]
  const pinned = new Set<string>()
  for (const { path, access } of grant.standIn ? [] : below(grant, grants)) {
    if (access === 'write') continue
    for (let folder = dirname(path); folder !== grant.path; folder = dirname(folder)) pinned.add(folder)
  }
  return pinned.size === 0 ? bind : [...bind, ...[...pinned].flatMap((path) => ['--ro-bind-try', path, path]), ...bind]
}

function mount(grant: Grant, grants: readonly Grant[]): string[] {
  if (grant.access === 'hidden') return hide(grant, grants)
  if (grant.access === 'scratch') return scratch(grant, grants)
  if (grant.access === 'write') return writable(grant, grants)
  return grant.lockable ? lockable(grant) : ['--ro-bind-try', grant.standIn ?? grant.path, grant.path]
}

/** The words that join the namespaces of a private network. They lose the working folder. */
const joining = (holder: number): string[] => [
  systemProgram('nsenter'),
  `--target=${holder}`,
  '--user',
  '--mount',
  '--net',
  '--pid',
  '--ipc',
  '--preserve-credentials',
]

export function bubblewrap({ otherwise, grants: given, network, nests, env }: Boundary, cwd: string): string[] {
  const grants = outerFirst([...new Map(given.map((grant) => [grant.path, grant])).values()])
  const base =
    otherwise === 'write'
      ? ['--dev-bind', '/', '/']
      : // Root could change the kernel's settings without any capability.
        ['--ro-bind', '/', '/', '--dev', '/dev', '--bind', '/proc', '/proc', '--ro-bind', '/proc/sys', '/proc/sys']
  const hiddenFolders = grants.filter(
    ({ path, access }) => access === 'hidden' && statSync(path, { throwIfNoEntry: false })?.isDirectory(),
  )
  return [
    ...(network?.holder ? joining(network.holder) : []),
    // A user namespace also closes /proc/PID/root and /proc/PID/environ of every process outside it.
    systemProgram('bwrap'),
    '--unshare-user',
    '--cap-drop',
    'ALL',
    ...(nests && isRoot ? ['--uid', ORDINARY_USER] : []),
    ...base,
    ...grants.flatMap((grant) => mount(grant, grants)),
    ...hiddenFolders.flatMap(({ path }) => ['--remount-ro', path]),
    ...Object.entries(env).flatMap(([name, value]) => ['--setenv', name, value]),
    '--chdir',
    cwd,
    '--',
  ]
}
