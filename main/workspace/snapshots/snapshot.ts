import { rmSync } from 'node:fs'
import { Effect } from 'effect'
import type { WeftError } from '../../../common/errors.ts'
import { isMisspelt, onDisk, parentsOf } from '../disk.ts'
import { asFields, fieldsOf } from '../git/run.ts'
import { borrowIndex } from './borrow.ts'
import { followIndex, type IgnoreRules, isCurrent, readIgnoreRules, TRACKED_BUT_IGNORED } from './ignore-rules.ts'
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

/** Gives the ignore rules, and what it could borrow. */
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
  const [rules, borrowed] = yield* Effect.all([readRules, borrowing], { concurrency: 2 })
  if (!borrowed) yield* onDisk(() => tracker.emptyIndex())
  return { rules, ...borrowed }
})

function mayIgnoreOthers({ deleted, modified, untracked, ignored }: Status, last: Latest): boolean {
  const before = new Set(JSON.parse(last.uncovered) as string[])
  const changed = [...deleted, ...modified, ...untracked, ...ignored.filter((path) => !before.has(path))]
  return changed.some((path) => /(^|\/)\.git(ignore|modules)$/.test(path))
}

/** The files in the index that have become ignored, by new patterns or because the user's git stopped tracking them. */
const newlyIgnored = Effect.fnUntraced(function* (tracker: Tracker, before: IgnoreRules, rules: IgnoreRules) {
  const forced = new Set(rules.forced)
  if (rules.patterns === before.patterns && before.forced.every((path) => forced.has(path))) return []
  return fieldsOf(yield* tracker.git(TRACKED_BUT_IGNORED)).filter((path) => !forced.has(path))
})

/** What has changed since the last snapshot, under the ignore rules as they are now. */
const changesSince = Effect.fnUntraced(function* (tracker: Tracker, last: Latest) {
  const { site } = tracker
  const readRules = Effect.flatMap(readUserGit(site), (user) => readIgnoreRules(site, user, tracker.path('excludes')))
  const known = isCurrent(last.rules.patterns) ? last.rules : yield* readRules
  const [status, followed] = yield* Effect.all([statusOf(tracker), followIndex(site, known)], { concurrency: 2 })
  const rules = known === last.rules && mayIgnoreOthers(status, last) ? yield* readRules : followed
  return { rules, status, dropped: yield* newlyIgnored(tracker, last.rules, rules) }
})

interface Changes {
  readonly rules: IgnoreRules
  readonly status: Status
  readonly dropped: readonly string[]
}

/** Brings the index up to date with the work tree. Submodules and nested repositories count as plain folders. */
const updateIndex = Effect.fnUntraced(function* (tracker: Tracker, { rules, status, dropped }: Changes) {
  const { site } = tracker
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
    const entered = forced.filter((path) => isFresh.has(path) && isFirstSight(path))
    if (dropped.length + opened.length + entered.length === 0) {
      const empty = yield* onDisk(() => emptyFolders(site, rules.submodules))
      return {
        rules,
        changed,
        uncovered: JSON.stringify([...new Set([...status.ignored, ...uncovered, ...empty])].sort()),
      }
    }
    dropped = []
  }
})

type Found = Pick<Latest, 'rules' | 'uncovered'> & { readonly changed: boolean }

/** Makes the index the latest snapshot. `head` is the tree of the tracker's HEAD, if it has one. */
const record = Effect.fnUntraced(function* (tracker: Tracker, { rules, changed, uncovered }: Found, head?: string) {
  const tree = head && !changed ? head : yield* tracker.writeTree()
  const id = yield* commitTree(tracker.site, tree, uncovered)
  yield* onDisk(() => tracker.remember({ root: tracker.site.root, id, tree, uncovered, rules }))
  return id
})

const firstSnapshot = Effect.fnUntraced(function* (tracker: Tracker, untouched: boolean) {
  const { rules, tree, isWhole } = yield* startTracking(tracker)
  if (untouched && isWhole) return yield* record(tracker, { rules, changed: false, uncovered: '[]' }, tree)
  const found = yield* updateIndex(tracker, { rules, status: yield* statusOf(tracker), dropped: [] })
  return yield* record(tracker, found, tree)
})

const nextSnapshot = Effect.fnUntraced(function* (tracker: Tracker, last: Latest) {
  yield* onDisk(() => rmSync(`${tracker.path('index')}.lock`, { force: true }))
  const found = yield* updateIndex(tracker, yield* changesSince(tracker, last))
  const isSame = !found.changed && found.uncovered === last.uncovered && found.rules === last.rules
  return isSame ? last.id : yield* record(tracker, found, last.tree)
})

/**
 * Records the work tree as a commit in the store, whose message lists what exists but is not covered: ignored, secret
 * and very large files, and names that are not UTF-8. Hold the store's lock, or keep it `unswept`. A work tree is
 * `untouched` when git has just checked it out, so that its index tells all.
 */
export function takeSnapshot(site: Site, { untouched = false } = {}): Effect.Effect<string, WeftError> {
  const tracker = new Tracker(site)
  return Effect.suspend(() => {
    const last = tracker.latest
    return last ? nextSnapshot(tracker, last) : firstSnapshot(tracker, untouched)
  }).pipe(
    // The tracker may be what is broken, so the next snapshot starts without it.
    Effect.tapError(() => onDisk(() => tracker.reset())),
    holdingFiles(site),
  )
}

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
