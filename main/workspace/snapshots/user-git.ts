import { homedir } from 'node:os'
import { join, resolve } from 'node:path'
import { Effect } from 'effect'
import { type Checkout, fieldsOf, git, linesOf } from '../git/run.ts'

/** What snapshots need to know of the user's own git in a work tree. Paths are absolute. */
export interface UserGit {
  readonly index: string
  readonly objects: string
  readonly config: string
  /** The files of ignore patterns outside the work tree, the weaker first. */
  readonly excludes: readonly string[]
  readonly isSha1: boolean
  readonly hasFilters: boolean
}

const PATHS = ['index', 'objects', 'config', 'info/exclude'].flatMap((name) => ['--git-path', name])
const SETTINGS = String.raw`^core\.excludesfile$|^filter\..*\.(clean|smudge|process)$`
const EXCLUDES = 'core.excludesfile\n'

export const readUserGit = Effect.fnUntraced(function* (checkout: Checkout) {
  const [[format, ...paths], settings] = yield* Effect.all(
    [
      Effect.map(git(checkout, ['rev-parse', '--show-object-format', ...PATHS]), linesOf),
      Effect.map(
        git(checkout, ['config', '-z', '--type=path', '--get-regexp', SETTINGS], { accept: (status) => status === 1 }),
        fieldsOf,
      ),
    ],
    { concurrency: 2 },
  )
  const { HOME = homedir(), XDG_CONFIG_HOME } = checkout.env
  const global =
    settings.findLast((entry) => entry.startsWith(EXCLUDES))?.slice(EXCLUDES.length) ??
    join(XDG_CONFIG_HOME || join(HOME, '.config'), 'git/ignore')
  const [index = '', objects = '', config = '', own = ''] = paths.map((path) => resolve(checkout.root, path))
  const user: UserGit = {
    index,
    objects,
    config,
    excludes: [resolve(checkout.root, global), own],
    isSha1: format === 'sha1',
    hasFilters: settings.some((entry) => entry.startsWith('filter.')),
  }
  return user
})
