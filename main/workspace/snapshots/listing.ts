import { existsSync, realpathSync } from 'node:fs'
import { homedir } from 'node:os'
import { join, resolve } from 'node:path'
import { Effect } from 'effect'
import { WeftError } from '../../../common/errors.ts'
import { isMisspelt } from '../disk.ts'
import { ignoredIn, visibleIn } from '../git/repository.ts'
import { ask, type Checkout, git, linesOf } from '../git/run.ts'
import { FolderMemory, isUnchanged, type Stamp, stampOf } from './folder-memory.ts'

const LISTING_SECONDS = 20
/** Past this many changed paths, it is quicker to list everything. */
const PATHSPEC_LIMIT = 64
const FOLDERS_PER_SLICE = 500

/** A work tree's paths as its own git sees them, and what shows when they are out of date. */
export interface Listing {
  readonly visible: readonly string[]
  readonly ignored: readonly string[]
  readonly folders: FolderMemory
  /** Stamps of the files that decide what is ignored, by their full paths. */
  readonly rules: ReadonlyMap<string, Stamp>
}

/** Those outside the work tree. The index is one, since a file that it names is never ignored. */
const ruleFilesOf = Effect.fnUntraced(function* (checkout: Checkout) {
  const { HOME = homedir(), XDG_CONFIG_HOME } = checkout.env
  const inGitFolder = ['index', 'config', 'info/exclude'].flatMap((name) => ['--git-path', name])
  const [own, global = join(XDG_CONFIG_HOME || join(HOME, '.config'), 'git/ignore')] = yield* Effect.all(
    [git(checkout, ['rev-parse', ...inGitFolder]), ask(checkout, 'config', '--path', 'core.excludesFile')],
    { concurrency: 2 },
  )
  return [...linesOf(own), global]
    .map((path) => resolve(checkout.root, path))
    .map((path) => (existsSync(path) ? realpathSync(path) : path))
})

const needsAll = (path: string): boolean => path === '' || isMisspelt(path) || /(^|\/)\.git(ignore)?$/.test(path)

/** Lists a work tree. Given its last listing, git is asked only about the paths that have come or gone since. */
export const listWorkTree = Effect.fnUntraced(
  function* (checkout: Checkout, last: Listing | undefined) {
    const folders = last?.folders ?? new FolderMemory(checkout.root)
    const changed = [...new Set(folders.changes().map((path) => path.replace(/\/$/, '')))]
    const rulesHold = last && [...last.rules].every(([file, stamp]) => isUnchanged(file, stamp))
    if (rulesHold && changed.length === 0) return last
    const base = rulesHold && changed.length <= PATHSPEC_LIMIT && !changed.some(needsAll) ? last : undefined
    const scope = base ? changed : []

    const since = Date.now()
    const [visibleThere, ignoredThere, ruleFiles] = yield* Effect.all(
      [visibleIn(checkout, scope), ignoredIn(checkout, scope), base ? Effect.succeed([]) : ruleFilesOf(checkout)],
      { concurrency: 3 },
    )
    const isElsewhere = (path: string): boolean =>
      !scope.some((each) => path.startsWith(each) && (path[each.length] ?? '/') === '/')
    const visible = (base?.visible.filter(isElsewhere) ?? []).concat(visibleThere)
    const ignored = new Set(base?.ignored.filter(isElsewhere))
    // Asked about a path, git may also name a folder above it that holds nothing else.
    for (const path of ignoredThere) if (!base || !isElsewhere(path)) ignored.add(path)

    const rules = new Map(base?.rules)
    const watch = (file: string): unknown => rules.has(file) || rules.set(file, stampOf(file, since))
    for (const file of ruleFiles) watch(file)
    let count = 0
    for (const [folder, names] of folders.learn(since, ignored)) {
      if (names.includes('.gitignore')) watch(join(checkout.root, folder, '.gitignore'))
      if (++count % FOLDERS_PER_SLICE === 0) yield* Effect.sleep(1)
    }
    const listing: Listing = { visible, ignored: [...ignored], folders, rules }
    return listing
  },
  (effect, { root }) =>
    Effect.timeoutOrElse(effect, {
      duration: LISTING_SECONDS * 1000,
      orElse: () =>
        Effect.fail(
          new WeftError({ message: `Git took over ${LISTING_SECONDS} seconds to list the files of ${root}.` }),
        ),
    }),
)
