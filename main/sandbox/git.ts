import { chmodSync, existsSync, rmSync, truncateSync, utimesSync, writeFileSync } from 'node:fs'
import { dirname, join, relative, resolve } from 'node:path'
import { Effect } from 'effect'
import { statOf } from '../paths.ts'
import { runProcess, type Variables } from '../processes/index.ts'
import { type Boundary, type Grant, isWithin } from '../processes/sandbox/index.ts'
import { fileWith, madeFolder, onDisk } from './run-folder.ts'
import { smallText } from '../policy/index.ts'
import { realPath, type Repository, type Site } from './site.ts'

/** What git's index remembers of a file. While these match the disk, git does not read the file. */
export interface Tracked {
  readonly size: number
  readonly seconds: number
  readonly executable: boolean
}

const INDEX_ENTRY = /(\d{6}) \w+ \d\t([^\0]*)\0.*\n +mtime: (\d+):.*\n.*\n.*\n +size: (\d+).*\n/g
/** With some slack, since files get their times from a coarser clock. */
const NEXT_SECOND_MS = 1020
const OWN_REF_FOLDER = /^weft\/[^/]+\/[^/]+$/

/** No hook is started, and a failure is an empty answer. */
const git = (
  { root, own }: Repository,
  env: Variables,
  args: readonly string[],
  boundary?: Boundary,
): Effect.Effect<string> =>
  runProcess({
    purpose: 'tool',
    name: `git ${args[0]}`,
    command: 'git',
    args: ['--literal-pathspecs', '-c', 'core.fsmonitor=false', '-c', 'core.hooksPath=/dev/null'].concat(
      [`--git-dir=${own}`, `--work-tree=${root}`],
      args,
    ),
    cwd: root,
    env,
    boundary,
  }).pipe(
    Effect.map(({ stdout }) => stdout.toString()),
    Effect.orElseSucceed(() => ''),
  )

/** Tells which of a repository's files git tracks. It asks git again only when the index or the files change. */
export function trackedFiles(
  repository: Repository,
  env: Variables,
): (paths: readonly string[]) => Effect.Effect<ReadonlyMap<string, Tracked>> {
  const { root, own } = repository
  let last = { question: '', answer: new Map<string, Tracked>() }
  return Effect.fnUntraced(function* (paths) {
    const names = paths.filter((path) => isWithin(root, path)).map((path) => relative(root, path))
    const index = statOf(join(own, 'index'))
    if (names.length === 0 || !index) return new Map()
    const question = JSON.stringify([names, index.ino, index.mtimeMs])
    if (question === last.question) return last.answer
    const listing = yield* git(repository, env, ['ls-files', '-z', '--stage', '--debug', '--', ...names])
    const entries = [...listing.matchAll(INDEX_ENTRY)].map(([, mode, name = '', seconds, size]): [string, Tracked] => [
      join(root, name),
      { size: Number(size), seconds: Number(seconds), executable: mode === '100755' },
    ])
    last = { question, answer: new Map(entries) }
    return last.answer
  })
}

/**
 * Git reads a file that is from the same second as the index, whatever its size and time say, and a fresh checkout is
 * all such files. If one is to be hidden, the index is written again in the next second. Gives whether it was.
 */
export const settle = Effect.fnUntraced(function* (
  repository: Repository,
  env: Variables,
  hidden: ReadonlyMap<string, Tracked>,
) {
  const written = Math.floor((statOf(join(repository.own, 'index'))?.mtimeMs ?? 0) / 1000)
  const isUnsettled = ([path, { seconds, size }]: [string, Tracked]): boolean =>
    seconds >= written || (size === 0 && statOf(path)?.size !== 0)
  if (![...hidden].some(isUnsettled)) return false
  yield* Effect.sleep(Math.min(NEXT_SECOND_MS, Math.max(0, written * 1000 + NEXT_SECOND_MS - Date.now())))
  // This runs the repository's filters, which may be the agent's files.
  const boundary: Boundary = { otherwise: 'read', grants: [{ path: repository.own, access: 'write' }], env: {} }
  yield* git(
    repository,
    env,
    ['update-index', '-q', '--ignore-submodules', '--refresh', '--force-write-index'],
    boundary,
  )
  return true
})

/** A file that cannot be read, and that git takes for the one in its index. */
export const lookalike = (folder: string, tracked: Tracked): string =>
  fileWith(folder, JSON.stringify(tracked), (path) => {
    truncateSync(path, tracked.size)
    utimesSync(path, tracked.seconds, tracked.seconds)
    chmodSync(path, tracked.executable ? 0o100 : 0)
  })

export interface GitSettings {
  readonly excludesFile: string
  readonly hooksPath?: string
}

export const gitSettings = Effect.fnUntraced(function* (repository: Repository, env: Variables, home: string) {
  const args = ['config', '-z', '--type=path', '--get-regexp', String.raw`^core\.(excludesfile|hookspath)$`]
  const pairs = (yield* git(repository, env, args)).split('\0').map((entry) => entry.split('\n'))
  const valueOf = (name: string): string | undefined => {
    const value = pairs.findLast(([key, given]) => key === name && given !== '/dev/null')?.[1]
    return value && realPath(resolve(repository.root, value))
  }
  const usual = join(env.XDG_CONFIG_HOME ?? join(home, '.config'), 'git/ignore')
  return { excludesFile: valueOf('core.excludesfile') ?? usual, hooksPath: valueOf('core.hookspath') }
})

const quoted = (text: string): string => `"${text.replace(/["\\]/g, '\\$&').replaceAll('\n', '\\n')}"`
const asPattern = (path: string): string => path.replace(/[\\*?[\] ]/g, '\\$&').replaceAll('\n', '?')

interface GitView {
  /** Where to put files that the process can read. */
  readonly shown: string
  readonly confines: boolean
  /** Set when something in the repository is hidden. */
  readonly hiding?: GitSettings & { readonly repository: Repository; readonly paths: readonly string[] }
}

/** The variable that configures git inside the sandbox. The repository's own configuration stays as it is. */
export function gitVariables({ shown, confines, hiding }: GitView): Variables {
  // The signing key is out of reach, and housekeeping would rewrite what all worktrees share.
  const sections = confines
    ? ['[commit]gpgSign=false', '[tag]gpgSign=false', '[gc]auto=0', '[maintenance]auto=false', '[rerere]enabled=false']
    : []
  if (hiding) {
    const { repository, paths, excludesFile } = hiding
    const patterns = paths.map((path) => `/${asPattern(relative(repository.root, path))}`)
    const excludes = fileWith(shown, [smallText(excludesFile) ?? '', ...patterns, ''].join('\n'))
    const settings = fileWith(shown, `[core]\ncheckStat=minimal\nexcludesFile=${quoted(excludes)}\n`)
    sections.push(`[includeIf ${quoted(`gitdir:${asPattern(repository.own)}`)}]path=${quoted(settings)}`)
  }
  if (sections.length === 0) return {}
  const file = fileWith(shown, `${sections.join('\n')}\n`)
  return { GIT_CONFIG_PARAMETERS: `'include.path=${file.replaceAll("'", String.raw`'\''`)}'` }
}

export const canCommit = ({ branch, repository }: Site): boolean =>
  repository !== undefined && OWN_REF_FOLDER.test(branch ?? '') && !existsSync(join(repository.common, 'reftable'))

/** What lets a confined process commit on its own branch and rebase it, and change nothing else of git's. */
export const gitGrants = Effect.fnUntraced(function* (site: Site, hooksPath: string | undefined, stashes: string) {
  const { repository, branch } = site
  if (!repository) return []
  const { root, own, common } = repository
  const read = (...paths: string[]): Grant[] => paths.filter(existsSync).map((path) => ({ path, access: 'read' }))
  // The hooks in a worktree are the task's own files, and Weft confines them when it runs them.
  const hasOwnHooks = Boolean(branch && hooksPath && isWithin(root, hooksPath))
  const frozen = read(join(root, '.git'), own, common, ...(hooksPath && !hasOwnHooks ? [hooksPath] : []))
  if (!branch || !canCommit(site)) return frozen

  const [refs = '', logs = ''] = ['refs', 'logs/refs'].map((top) => join(common, top, 'heads', dirname(branch)))
  // A repository has one stash for all its worktrees. In the place of its folder goes another, for this task alone.
  const ownStash = ['refs', 'logs/refs'].map((top) => ({ path: join(common, top), standIn: join(stashes, top) }))
  const sharedRefs = ['refs/heads', 'refs/tags', 'refs/remotes', 'logs/refs/heads'].map((name) => join(common, name))
  // Packing the refs removes a folder that it has emptied, and the mount with it. Git passes over a lock file.
  const keeper = join(refs, `sandbox-${process.pid}-${Math.round(performance.now() * 1000)}.lock`)
  yield* Effect.acquireRelease(
    onDisk(() => {
      for (const folder of [
        refs,
        logs,
        join(common, 'objects/info'),
        ...sharedRefs,
        ...ownStash.map(({ standIn }) => standIn),
      ])
        madeFolder(folder)
      for (const file of [keeper, join(own, 'config.worktree')]) writeFileSync(file, '', { flag: 'a' })
    }),
    () => Effect.sync(() => rmSync(keeper, { force: true })),
  )
  // Git locks packed-refs whenever it deletes a ref, as each step of a rebase does. husky installs its hooks only if it
  // can set their folder again.
  const lockable = ['packed-refs', ...(hasOwnHooks ? ['config'] : [])]
  const writable = [own, refs, logs, join(common, 'objects'), join(common, 'lfs')].filter(existsSync)
  return [
    ...frozen,
    { path: common, access: 'scratch' },
    ...lockable.map((name): Grant => ({ path: join(common, name), access: 'read', lockable: true })),
    ...ownStash.map((folder): Grant => ({ ...folder, access: 'write' })),
    ...read(...sharedRefs),
    ...writable.map((path): Grant => ({ path, access: 'write' })),
    ...read(
      join(common, 'objects/info'),
      ...['commondir', 'gitdir', 'config.worktree', 'modules'].map((name) => join(own, name)),
    ),
  ] satisfies Grant[]
})
