import { existsSync, realpathSync } from 'node:fs'
import { dirname, join, relative, sep } from 'node:path'
import { Effect } from 'effect'
import type { Blame, LineAuthor } from '../../common/blame.ts'
import { WeftError } from '../../common/errors.ts'
import { textOf } from '../../common/transcript/index.ts'
import { readContent } from '../files/index.ts'
import { Journal } from '../history/index.ts'
import { Database } from '../storage/database.ts'
import { findRoot } from '../workspace/index.ts'
import { type Hashes, hashesOf, trimmedLines } from './align.ts'
import { type Claim, claimsOn } from './claims.ts'
import { recordTurns } from './record.ts'
import { filesSharing, originOf, type Writing, writingsOf } from './rows.ts'

const FORMER_NAMES = 20
/** How many files that still exist are read, to see whether another file has taken over their name. */
const NAMES_IN_USE = 5

/** Paths that may be earlier names of a file: turns wrote lines of it there, and those lines are there no longer. */
async function formerNames(root: string, candidates: ReturnType<typeof filesSharing>): Promise<string[]> {
  const { gone = [], inUse = [] } = Object.groupBy(candidates, ({ path }) =>
    existsSync(join(root, path)) ? 'inUse' : 'gone',
  )
  const names = gone.slice(0, FORMER_NAMES).map(({ path }) => path)
  for (const { path, shared } of inUse.slice(0, NAMES_IN_USE)) {
    const content = await readContent(join(root, path))
    const there = new Set(content.kind === 'text' ? hashesOf(trimmedLines(content.text)) : shared)
    if (2 * shared.filter((line) => there.has(line)).length < shared.length) names.push(path)
  }
  return names
}

const promptOf = Effect.fnUntraced(function* ({ sessionId, promptItem }: Writing) {
  const [item] = (yield* (yield* Journal).page(sessionId, { count: 1, end: promptItem + 1 })).items
  return item?.type === 'prompt' ? textOf(item.blocks) : ''
})

const describe = Effect.fnUntraced(function* (claims: readonly (Claim | undefined)[]) {
  const authors: LineAuthor[] = []
  const lines: (number | null)[] = claims.map(() => null)
  const claimed = claims.flatMap((claim, at) => (claim ? [{ ...claim, at }] : []))
  for (const [writing, own] of Map.groupBy(claimed, (claim) => claim.writing)) {
    const { sessionId, agent, at } = writing
    const prompt = yield* promptOf(writing)
    for (const [item, same] of Map.groupBy(own, (claim) => claim.item)) {
      for (const claim of same) lines[claim.at] = authors.length
      authors.push({ sessionId, item, agent, prompt, at })
    }
  }
  const blame: Blame = { authors, lines }
  return blame
})

/** Who wrote each line of `text`, which is a version of the file at `path` in the work tree at `root`. */
export const blameText = Effect.fnUntraced(function* (root: string, path: string, text: string) {
  const database = yield* Database
  const lines: Hashes = hashesOf(trimmedLines(text))
  const origin = yield* database.read((sql) => originOf(sql, root))
  yield* recordTurns(origin)
  const others = (yield* database.read((sql) => filesSharing(sql, origin, lines))).filter((file) => file.path !== path)
  const names = [path, ...(yield* Effect.promise(() => formerNames(existsSync(root) ? root : origin, others)))]
  const writings = yield* database.read((sql) => names.flatMap((name) => writingsOf(sql, origin, name)))
  return yield* describe(claimsOn({ root, path, lines }, writings))
})

/** The same for a file on disk. */
export const blameFile = Effect.fnUntraced(function* (file: string) {
  const content = yield* Effect.promise(() => readContent(file, { images: false }))
  if (content.kind !== 'text')
    return yield* new WeftError({ message: `${file}: ${content.kind === 'none' ? content.reason : ''}` })
  const real = realpathSync.native(file)
  const root = yield* findRoot(dirname(real))
  return { ...(yield* blameText(root, relative(root, real).replaceAll(sep, '/'), content.text)), text: content.text }
})
