import { existsSync, realpathSync } from 'node:fs'
import { homedir } from 'node:os'
import { dirname, join, resolve } from 'node:path'
import { Effect } from 'effect'
import { WeftError } from '../../../common/errors.ts'
import { asUtf8, exactPath, isMisspelt, onDisk, statOf } from '../disk.ts'
import { ask, type Checkout, fieldsOf, git, gitAsUser, linesOf, type Output } from './run.ts'

/** The top of the repository that holds a folder. It starts no program, so other folders cost nothing. */
export const findRoot = Effect.fnUntraced(function* (folder: string) {
  let root = yield* onDisk(() => realpathSync(folder))
  while (!existsSync(join(root, '.git'))) {
    if (root === dirname(root)) {
      return yield* new WeftError({
        message: `${folder} is not in a git repository. Run git init there to change that.`,
      })
    }
    root = dirname(root)
  }
  if (existsSync(homedir()) && root === realpathSync(homedir())) {
    return yield* new WeftError({
      message: `The repository that holds ${folder} is your whole home folder. Run git init in the project to give it its own.`,
    })
  }
  return root
})

export const commitOf = (checkout: Checkout, revision: string): Effect.Effect<string | undefined, WeftError> =>
  ask(checkout, 'rev-parse', '--quiet', '--verify', '--end-of-options', `${revision}^{commit}`)

export const LOOK_UP = ['cat-file', '--batch-check=%(objectname)']
export const asLines = (names: readonly string[]): string => names.map((name) => `${name}\n`).join('')
export const idsIn = (output: Output): (string | undefined)[] =>
  linesOf(output).map((line) => (line.includes(' ') ? undefined : line))

/** The object that each name stands for, if any. */
export const resolveAll = (
  checkout: Checkout,
  names: readonly string[],
): Effect.Effect<(string | undefined)[], WeftError> =>
  Effect.map(git(checkout, LOOK_UP, { input: asLines(names) }), idsIn)

/** False too when either commit no longer exists. */
export const isAncestor = (checkout: Checkout, ancestor: string, commit: string): Effect.Effect<boolean> =>
  Effect.isSuccess(git(checkout, ['merge-base', '--is-ancestor', ancestor, commit]))

/** The full path of a file in a checkout's git folder, or in the one that all worktrees share. */
export const gitPath = (checkout: Checkout, name: string): Effect.Effect<string, WeftError> =>
  Effect.map(gitAsUser(checkout, ['rev-parse', '--git-path', name]), ({ text }) => resolve(checkout.root, text.trim()))

/** Nothing on a detached head. */
export const currentBranch = (checkout: Checkout): Effect.Effect<string | undefined, WeftError> =>
  Effect.map(ask(checkout, 'symbolic-ref', '--quiet', 'HEAD'), (ref) => ref?.replace('refs/heads/', ''))

/** Local branches and then remote ones, the latest first. */
export const branchesOf = (checkout: Checkout): Effect.Effect<string[], WeftError> =>
  Effect.map(
    git(checkout, ['for-each-ref', '--sort=-committerdate', '--format=%(refname)', 'refs/heads', 'refs/remotes']),
    (output) =>
      ['refs/heads/', 'refs/remotes/'].flatMap((prefix) =>
        linesOf(output)
          .filter((ref) => ref.startsWith(prefix) && !ref.endsWith('/HEAD'))
          .map((ref) => ref.slice(prefix.length)),
      ),
  )

/** The subjects of the latest commits, which show the project's style. */
export const recentSubjects = (checkout: Checkout): Effect.Effect<string[]> =>
  git(checkout, ['log', '--no-show-signature', '--no-merges', '--max-count=10', '--format=%s']).pipe(
    Effect.map(linesOf),
    Effect.orElseSucceed(() => []),
  )

export const emptyTree = (checkout: Checkout): Effect.Effect<string, WeftError> =>
  Effect.map(git(checkout, ['hash-object', '-t', 'tree', '--stdin']), ({ text }) => text.trim())

/** The blob id of each file in a commit. */
export const committedIds = Effect.fnUntraced(function* (checkout: Checkout, revision: string | undefined) {
  const commit = revision && (yield* commitOf(checkout, revision))
  const listing = commit ? fieldsOf(yield* git(checkout, ['ls-tree', '-r', '-z', commit])) : []
  return new Map(listing.map((entry) => [entry.slice(entry.indexOf('\t') + 1), entry.split(/\s/, 3)[2]]))
})

export interface Uncommitted {
  readonly path: string
  readonly status: 'added' | 'modified' | 'deleted'
  readonly untracked: boolean
  readonly unmerged: boolean
  /** The index holds a version that is neither the committed one nor the one on disk. */
  readonly partlyStaged: boolean
}

/** Looking inside a submodule would start git there, with whatever configuration an agent left in it. */
const STATUS_OPTIONS = ['--no-renames', '--untracked-files=all', '--ignore-submodules=dirty']

/** Files that differ from the last commit, staged or not. */
export const uncommitted = Effect.fnUntraced(function* (checkout: Checkout) {
  const listed = yield* git(checkout, ['status', '--porcelain', '-z', ...STATUS_OPTIONS])
  // A file that was taken out of the index but not off the disk is listed twice, as untracked last.
  const codes = new Map(fieldsOf(listed).map((field) => [field.slice(3), field.slice(0, 2)]))
  return [...codes].map(([path, code]): Uncommitted => {
    const status = code.includes('D') ? 'deleted' : /[A?]/.test(code) ? 'added' : 'modified'
    return {
      path,
      status,
      untracked: code === '??',
      unmerged: /U|AA|DD/.test(code),
      partlyStaged: /^[AMT][MTD]$/.test(code),
    }
  })
})

const FILE_COUNT_LIMIT = 250_000

const listFiles = Effect.fnUntraced(function* (checkout: Checkout, options: string[]) {
  const args = ['ls-files', '-z', '--others', '--exclude-standard', ...options]
  const output = yield* git(checkout, args, { limit: FILE_COUNT_LIMIT * 200 })
  const paths = fieldsOf(output)
  if (!output.cut && paths.length <= FILE_COUNT_LIMIT) return paths
  return yield* new WeftError({
    message: `${checkout.root} has more than ${FILE_COUNT_LIMIT} files outside the folders that git ignores.`,
  })
})

/** Ignored files, and ignored folders with a final slash and without their contents. */
export const ignoredIn = (checkout: Checkout): Effect.Effect<string[], WeftError> =>
  Effect.map(listFiles(checkout, ['--ignored', '--directory']), (paths) =>
    // Git also names a folder that merely holds nothing but ignored files, and then goes on to list those.
    paths.filter((path, index) => !(path.endsWith('/') && paths[index + 1]?.startsWith(path))),
  )

/** Tracked files and untracked ones that are not ignored. A submodule or nested repository is one entry. */
export const visibleIn = (checkout: Checkout): Effect.Effect<string[], WeftError> => listFiles(checkout, ['--cached'])

/** The files that git does not ignore, whose names are not UTF-8, and which were written at or after `time`. */
export const misspeltSince = Effect.fnUntraced(function* (checkout: Checkout, time: number) {
  const { bytes } = yield* git(checkout, ['ls-files', '-z', '--cached', '--others', '--exclude-standard'])
  const isWritten = (name: string): boolean => (statOf(exactPath(checkout.root, name))?.ctimeMs ?? 0) >= time
  return bytes
    .toString('latin1')
    .split('\0')
    .filter((name) => isMisspelt(asUtf8(name)) && isWritten(name))
    .map(asUtf8)
})
