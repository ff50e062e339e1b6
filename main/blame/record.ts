import { Effect } from 'effect'
import { type ItemOf, opensTurn } from '../../common/transcript/index.ts'
import { Journal } from '../history/index.ts'
import { Database } from '../storage/database.ts'
import { describeEdits, editsBetween, git, inStore, type Site, Sites } from '../workspace/index.ts'
import { align, type Hashes, hashesOf, NO_MATCH, trimmedLines } from './align.ts'
import { readBlobs } from './blobs.ts'
import { evidenceFor, opaqueCalls } from './evidence.ts'
import { changedMeanwhile, type PendingTurn, pendingTurns, saveTurn } from './rows.ts'
import { stretchesOf, withClosers } from './stretches.ts'

const PAGE_ITEMS = 100
const MAX_FILES = 2000
const SAMPLES = 16
/** A line with this much in it, which vanishes in one place and appears in another, was moved and not written. */
const DISTINCT = /\w.{6,}\w/

/** The calls that a turn ran. Nothing while its end is not yet in the journal. */
const callsOf = Effect.fnUntraced(function* ({ sessionId, promptItem }: PendingTurn) {
  const journal = yield* Journal
  const calls: ItemOf<'tool'>[] = []
  for (let start = promptItem + 1; ; start += PAGE_ITEMS) {
    const { items, itemCount } = yield* journal.page(sessionId, { count: PAGE_ITEMS, end: start + PAGE_ITEMS })
    for (const item of items.filter(({ index }) => index >= start)) {
      if (item.type === 'finish' || opensTurn(item)) return calls
      if (item.type === 'tool' && item.approval?.state !== 'rejected') calls.push(item)
    }
    if (start + PAGE_ITEMS >= itemCount) return undefined
  }
})

/** The files in the newest commit that is older than the turn. A line from there is not the turn's, however it came. */
const committedEarlier = Effect.fnUntraced(
  function* ({ origin, env }: Site, { head, startedAt }: PendingTurn, paths: readonly string[]) {
    const repository = { root: origin, env }
    const until = `--min-age=${Math.floor(startedAt / 1000) - 1}`
    const commit = head && (yield* git(repository, ['rev-list', '--max-count=1', until, head, '--'])).text.trim()
    if (!commit) return () => undefined
    const texts = yield* readBlobs(
      (...call) => git(repository, ...call),
      paths.map((path) => `${commit}:${path}`),
    )
    return (path: string) => texts.get(`${commit}:${path}`)
  },
  Effect.orElseSucceed(() => () => undefined),
)

const changedTexts = Effect.fnUntraced(function* (site: Site, { before, after }: PendingTurn) {
  const edits = yield* editsBetween(site, before, after)
  const files = (yield* describeEdits(site, before, after, edits))
    .filter(({ binary, added, removed }) => !binary && added + removed > 0)
    .slice(0, MAX_FILES)
    .map(({ path, from = path, status }) => ({ path, status, older: `${before}:${from}`, newer: `${after}:${path}` }))
  const texts = yield* readBlobs(
    (...call) => inStore(site, ...call),
    files.flatMap(({ older, newer }) => [older, newer]),
  )
  return files.flatMap(({ path, status, older, newer }) => {
    const [from, to] = [status === 'added' ? '' : texts.get(older), status === 'deleted' ? '' : texts.get(newer)]
    return from === undefined || to === undefined ? [] : [{ path, older: trimmedLines(from), newer: trimmedLines(to) }]
  })
})

/** The longest lines are the least likely to be in other files. */
const samplesOf = (written: readonly string[]): number[] => [
  ...hashesOf(
    [...new Set(written)]
      .filter((line) => /\w/.test(line))
      .sort((a, b) => b.length - a.length)
      .slice(0, SAMPLES),
  ),
]

const recordTurn = Effect.fnUntraced(function* (turn: PendingTurn) {
  const database = yield* Database
  const calls = yield* callsOf(turn)
  if (!calls) return
  const site = yield* (yield* Sites).at({ ...turn, project: turn.origin })
  const changed = yield* changedTexts(site, turn)
  const paths = changed.map(({ path }) => path)
  const committed = opaqueCalls(calls).length > 0 ? yield* committedEarlier(site, turn, paths) : undefined
  const isShared = yield* database.read((sql) => changedMeanwhile(sql, turn))

  const compared = changed.map((file) => {
    const lines: Hashes = hashesOf(file.newer)
    return { ...file, lines, matches: align(hashesOf(file.older), lines) }
  })
  const removed = new Set(
    compared.flatMap(({ older, matches }) => {
      const kept = new Set(matches)
      return older.filter((line, at) => !kept.has(at) && DISTINCT.test(line))
    }),
  )

  const files = compared.flatMap(({ path, newer, lines, matches }) => {
    const inCommit = align(hashesOf(trimmedLines(committed?.(path) ?? '')), lines)
    const whoWrote = evidenceFor(path, { promptItem: turn.promptItem, calls, shared: isShared(path) })
    const evidence = withClosers(
      newer,
      newer.map((line, at) =>
        matches[at] === NO_MATCH && inCommit[at] === NO_MATCH && !removed.has(line) ? whoWrote(line) : undefined,
      ),
    )
    const stretches = stretchesOf(evidence)
    return stretches.length > 0
      ? [{ path, lines, stretches, samples: samplesOf(newer.filter((_, at) => evidence[at])) }]
      : []
  })
  yield* database.transaction((sql) => saveTurn(sql, turn.id, files))
})

/** Works out which lines were written by the turns that have ended since the last time, in one repository or in all. */
export const recordTurns = Effect.fnUntraced(function* (origin?: string) {
  const database = yield* Database
  // A turn whose snapshots cannot be read has no lines, and is not tried again.
  const giveUp = (turn: PendingTurn, reason: string): Effect.Effect<unknown, unknown> =>
    Effect.andThen(
      Effect.logWarning(`Blame leaves out a turn of session ${turn.sessionId}: ${reason}`),
      database.transaction((sql) => saveTurn(sql, turn.id, [])),
    )
  yield* Effect.forEach(
    yield* database.read((sql) => pendingTurns(sql, origin)),
    (turn) => Effect.catch(recordTurn(turn), ({ message }) => Effect.ignore(giveUp(turn, message))),
    { concurrency: 3, discard: true },
  )
})
