import { existsSync, realpathSync } from 'node:fs'
import { homedir } from 'node:os'
import { dirname, join } from 'node:path'
import { Effect } from 'effect'
import { WeftError } from '../../../common/errors.ts'
import { onDisk } from '../disk.ts'
import { ask, type Checkout, fieldsOf, git, linesOf } from './run.ts'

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

export const emptyTree = (checkout: Checkout): Effect.Effect<string, WeftError> =>
  Effect.map(git(checkout, ['hash-object', '-t', 'tree', '--stdin']), ({ text }) => text.trim())

export interface Uncommitted {
  readonly path: string
  readonly status: 'added' | 'modified' | 'deleted'
  readonly untracked: boolean
}

/** Files that differ from the last commit, staged or not. */
export const uncommitted = Effect.fnUntraced(function* (checkout: Checkout) {
  const listed = yield* git(checkout, ['status', '--porcelain', '-z', '--no-renames', '--untracked-files=all'])
  return fieldsOf(listed).map((field): Uncommitted => {
    const code = field.slice(0, 2)
    const status = code.includes('D') ? 'deleted' : /[A?]/.test(code) ? 'added' : 'modified'
    return { path: field.slice(3), status, untracked: code === '??' }
  })
})

/** Ignored files, and ignored folders with a final slash and without their contents. */
export const ignoredIn = Effect.fnUntraced(function* (checkout: Checkout) {
  const paths = fieldsOf(
    yield* git(checkout, ['ls-files', '-z', '--others', '--ignored', '--exclude-standard', '--directory']),
  )
  // Git also names a folder that merely holds nothing but ignored files, and then goes on to list those.
  return paths.filter((path, index) => !(path.endsWith('/') && paths[index + 1]?.startsWith(path)))
})

/** Tracked files and untracked ones that are not ignored. A submodule or nested repository is one entry. */
export const visibleIn = (checkout: Checkout, limit: number): Effect.Effect<string[], WeftError> =>
  Effect.flatMap(
    git(checkout, ['ls-files', '-z', '--cached', '--others', '--exclude-standard'], { limit: limit * 200 }),
    (output) => {
      const paths = fieldsOf(output)
      return output.cut || paths.length > limit
        ? Effect.fail(
            new WeftError({ message: `${checkout.root} has more than ${limit} files that git does not ignore.` }),
          )
        : Effect.succeed(paths)
    },
  )
