import { rmSync } from 'node:fs'
import { Effect } from 'effect'
import type { WeftError } from '../../../common/errors.ts'
import { isMisspelt, onDisk, parentsOf } from '../disk.ts'
import { asFields, fieldsOf } from '../git/run.ts'
import { borrowIndex } from './borrow.ts'
import { areCurrent, type IgnoreRules, readIgnoreRules, TRACKED_BUT_IGNORED } from './ignore-rules.ts'
import { creating, holdingFiles } from './locks.ts'
import { commitTree, createStore, inStore, NO_OBJECT, packing, type Site, type Store } from './store.ts'
import { emptyFolders, overlooked, type Status, statusOf, survey } from './survey.ts'
import { type Latest, Tracker } from './tracker.ts'
import { readUserGit } from './user-git.ts'

const MANY_FILES = 500
/** Git looks inside a nested repository, as in any folder, once the index has an entry there. */
const opener = (repository: string): string =>
  `100644 e69de29bb2d1d6434b8b29ae775ad8c2e48c5391\t${repository}/.weft-5c1e9b07d3a4.opener`

export const isWarm = (site: Site): boolean => new Tracker(site).latest !== undefined

/** Whether the latest snapshot left out a name that is not UTF-8. */
export const metMisspelt = (site: Site): boolean => isMisspelt(new Tracker(site).latest?.uncovered ?? '')

/** Gives the ignore rules, and the tree of the tracker's HEAD if it has one. */
const startTracking = Effect.fnUntraced(function* (tracker: Tracker) {
  const { site } = tracker
  const [user] = yield* Effect.all([readUserGit(site), creating(site)(createStore(site))], { concurrency: 2 })
  yield* onDisk(() => tracker.reset())
  const borrowing = Effect.catch(borrowIndex(tracker, user), ({ message }) =>
    Effect.as(
      Effect.logInfo(`All files of ${site.root} are read, since its index is of no use: ${message}`),
      undefined,
    ),
  )
  const readRules = readIgnoreRules(site, user, tracker.path('excludes'))
  const [rules, tree] = yield* Effect.all([readRules, borrowing], { concurrency: 2 })
  if (!tree) yield* onDisk(() => tracker.emptyIndex())
  return { rules, tree }
})

function mayIgnoreOthers({ deleted, modified, untracked, ignored }: Status, last: Latest): boolean {
  const before = new Set(JSON.parse(last.uncovered) as string[])
  const changed = [...deleted, ...modified, ...untracked, ...ignored.filter((path) => !before.has(path))]
  return changed.some((path) => /(^|\/)\.git(ignore|modules)$/.test(path))
}

/** The files in the index that have become ignored. */
const newlyIgnored = Effect.fnUntraced(function* (tracker: Tracker, rules: IgnoreRules) {
  const forced = new Set(rules.forced)
  return fieldsOf(yield* tracker.git(TRACKED_BUT_IGNORED)).filter((path) => !forced.has(path))
})

/**
 * Brings the index up to date with the work tree, and gives its tree if that is still HEAD's. Submodules and nested
 * repositories count as plain folders.
 */
const updateIndex = Effect.fnUntraced(function* (tracker: Tracker, last: Latest | undefined) {
  const { site } = tracker
  const readRules = Effect.flatMap(readUserGit(site), (user) => readIgnoreRules(site, user, tracker.path('excludes')))
  const start = last ?? (yield* startTracking(tracker))
  let rules = !last || areCurrent(last.rules) ? start.rules : yield* readRules
  let status = yield* statusOf(tracker)
  if (rules === last?.rules && mayIgnoreOthers(status, last)) rules = yield* readRules
  let dropped = last && rules !== last.rules ? yield* newlyIgnored(tracker, rules) : []

  const seen = new Set<string>()
  const isFirstSight = (path: string): boolean => !seen.has(path) && !!seen.add(path)
  for (let changed = status.staged; ; status = yield* statusOf(tracker)) {
    const forced = overlooked(site, rules.forced, status)
    const isDropped = new Set(dropped)
    const paths = [...status.modified.filter((path) => !isDropped.has(path)), ...status.untracked, ...forced]
    const { fresh, uncovered, repositories } = yield* survey(site, paths)
    const isFresh = new Set(fresh)
    const opened = repositories.filter(isFirstSight)

    const gone = [...dropped, ...status.deleted, ...status.modified.filter((path) => !isFresh.has(path))]
    const entries = [...gone.map((path) => `${NO_OBJECT}\t${path}`), ...opened.map(opener)]
    if (entries.length > 0) yield* tracker.git(['update-index', '-z', '--index-info'], { input: asFields(entries) })
    if (fresh.length > 0) {
      yield* tracker.git(['update-index', '--add', '--remove', '--replace', '-z', '--stdin'], {
        env: fresh.length >= MANY_FILES ? yield* packing(site) : {},
        input: asFields(fresh),
      })
    }
    changed ||= entries.length + fresh.length > 0

    // Each of these changes which folders git looks into, so it must look again.
    if (
      dropped.length + opened.length + forced.filter((path) => isFresh.has(path) && isFirstSight(path)).length ===
      0
    ) {
      const empty = yield* onDisk(() => emptyFolders(site, rules.submodules))
      return {
        rules,
        tree: changed ? undefined : start.tree,
        uncovered: JSON.stringify([...new Set([...status.ignored, ...uncovered, ...empty])].sort()),
      }
    }
    dropped = []
  }
})

/**
 * Records the work tree as a commit in the store, whose message lists what exists but is not covered: ignored, secret
 * and very large files, and names that are not UTF-8. Hold the store's lock, or keep it `unswept`.
 */
export const takeSnapshot = Effect.fnUntraced(
  function* (site: Site) {
    const tracker = new Tracker(site)
    const last = tracker.latest
    if (last) yield* onDisk(() => rmSync(`${tracker.path('index')}.lock`, { force: true }))

    const { rules, tree: known, uncovered } = yield* updateIndex(tracker, last)
    if (known && uncovered === last?.uncovered && rules === last.rules) return last.id
    const tree = known ?? (yield* tracker.writeTree())
    const id = yield* commitTree(site, tree, uncovered)
    yield* onDisk(() => tracker.remember({ root: site.root, id, tree, uncovered, rules }))
    return id
  },
  // The tracker may be what is broken, so the next snapshot starts without it.
  (effect, site) => Effect.tapError(effect, () => onDisk(() => new Tracker(site).reset())),
  (effect, site) => holdingFiles(site)(effect),
)

/** The paths that a snapshot knew of and left out. Those of folders end in a slash. */
export const uncoveredIn = Effect.fnUntraced(function* (store: Store, snapshot: string) {
  const { text } = yield* inStore(store, ['cat-file', 'commit', snapshot])
  return JSON.parse(text.slice(text.indexOf('\n\n'))) as string[]
})

/** Gives a test for those paths, and all below them. */
export const uncoveredBy = Effect.fnUntraced(function* (store: Store, snapshot: string) {
  const paths = new Set(yield* uncoveredIn(store, snapshot))
  return (path: string): boolean => paths.has(path) || [...parentsOf(path)].some((parent) => paths.has(`${parent}/`))
})

export const filesOf = (store: Store, snapshot: string): Effect.Effect<string[], WeftError> =>
  Effect.map(inStore(store, ['ls-tree', '-r', '-z', '--name-only', snapshot]), fieldsOf)
