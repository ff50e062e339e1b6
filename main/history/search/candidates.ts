import type { HistoryFilter } from '../../../common/history.ts'
import type { Sql } from '../../storage/database.ts'
import { filterParams, SESSION_FILTER } from '../sessions/listing.ts'
import type { QueryWord } from './query.ts'
import { isRebuilding } from './search-index.ts'

// docs/performance.md has what each of these numbers saves.
const MOST_COMPLETIONS = 16
/** How many segments are fetched and filtered at once, and how many are read before a wide prefix counts as rare. */
const BATCH = 256
/** The longest list of segments that is made in one go. */
const LONGEST_LIST = 20_000

/** The indexed words that start with `prefix`, unless there are too many. */
function completions(sql: Sql, prefix: string): string[] | undefined {
  const words: string[] = []
  for (let from = prefix; words.length <= MOST_COMPLETIONS;) {
    const word = sql.get<{ term: string }>('SELECT term FROM search_words WHERE term >= ? LIMIT 1', from)?.term
    if (!word?.startsWith(prefix)) return words
    words.push(word)
    from = `${word} `
  }
  return undefined
}

/** Every segment of the sessions that a filter admits, newest first, unless there are too many. */
function segmentsWithin(sql: Sql, filter: HistoryFilter): Set<number> | undefined {
  const params = filterParams(filter)
  if (params.every((param) => param === null)) return undefined
  const select = `SELECT runs.id FROM sessions CROSS JOIN runs ON session = key WHERE ${SESSION_FILTER} LIMIT ?5`
  const ids = idsOf(sql, select, ...params, LONGEST_LIST + 1)
  return ids.length > LONGEST_LIST ? undefined : new Set(ids.sort((a, b) => b - a))
}

/**
 * The segments that may match a query, newest first.
 *
 * FTS5 gives the newest segments with a whole word at once, but for a prefix it first gathers all there are, which is slow
 * for a common one. So a prefix with few completions is spelled out. A wider one is left to the caller's own check for
 * the newest segments, which have enough matches if it is common, and goes to the index only after those.
 */
export class Candidates {
  readonly #filter: HistoryFilter
  readonly #conditions: string[] = []
  readonly #widePrefixes: string[] = []
  /** What a narrow filter admits, so that the stretches of history between its sessions can be skipped. */
  readonly #within: ReadonlySet<number> | undefined
  readonly #from: number
  /** Pages double, since the index may walk a long list to find where each begins. */
  #pageSize = BATCH
  #given = 0
  #before: number
  #unfiltered: number[] = []
  #ready: number[] = []

  constructor(sql: Sql, words: readonly QueryWord[], filter: HistoryFilter) {
    this.#filter = filter
    this.#before = filter.to ?? Number.MAX_SAFE_INTEGER
    this.#from = filter.from ?? 0
    this.#within = segmentsWithin(sql, filter)
    // An unfinished index lacks some completions.
    const complete = !isRebuilding(sql)
    for (const { word, isPrefix } of words) {
      const spelled = isPrefix ? complete && completions(sql, word) : []
      if (spelled) this.#conditions.push(`("${[...new Set([word, ...spelled])].join('" OR "')}")`)
      else this.#widePrefixes.push(`"${word}"*`)
    }
  }

  /** Each call does little work, so it may have to be repeated. */
  next(sql: Sql): number | 'none yet' | 'no more' {
    if (this.#ready.length > 0) return this.#ready.shift() as number
    if (this.#given >= BATCH && this.#widePrefixes.length > 0) this.#narrowByPrefixes()
    if (this.#unfiltered.length === 0) this.#unfiltered = this.#fetch(sql)
    if (this.#unfiltered.length === 0) return 'no more'
    this.#ready = this.#admitted(sql, this.#unfiltered.splice(0, BATCH))
    this.#given += this.#ready.length
    return 'none yet'
  }

  #narrowByPrefixes(): void {
    this.#conditions.push(...this.#widePrefixes.splice(0))
    this.#before = (this.#unfiltered[0] ?? this.#before - 1) + 1
    this.#unfiltered = []
    // Each page would gather all of a prefix's segments anew.
    this.#pageSize = LONGEST_LIST
  }

  #fetch(sql: Sql): number[] {
    if (this.#within) this.#before = (this.#within.values().find((id) => id < this.#before) ?? -1) + 1
    if (this.#before <= this.#from) return []
    // FTS5 uses a bound only when it is an integer, and a JavaScript number is bound as a real.
    const bounds = [this.#before, this.#from, this.#pageSize].map((bound) => BigInt(Math.floor(bound)))
    this.#pageSize = Math.min(2 * this.#pageSize, LONGEST_LIST)
    // An unfinished index would miss matches, and a rebuild can begin at any time. Reading every segment is slower, but right.
    const indexed = this.#conditions.length > 0 && !isRebuilding(sql)
    const [source, ...match] = indexed ? ['search(?)', this.#conditions.join(' AND ')] : ['runs']
    const page = `SELECT rowid AS id FROM ${source} WHERE rowid < ? AND rowid >= ? ORDER BY rowid DESC LIMIT ?`
    const ids = idsOf(sql, page, ...match, ...bounds)
    this.#before = ids.at(-1) ?? this.#before
    return ids
  }

  #admitted(sql: Sql, ids: readonly number[]): number[] {
    const listed = this.#within ? ids.filter((id) => this.#within?.has(id)) : ids
    return idsOf(
      sql,
      `SELECT runs.id FROM json_each(?5) CROSS JOIN runs ON runs.id = value CROSS JOIN sessions ON sessions.key = session
       WHERE ${SESSION_FILTER} AND NOT hidden`,
      ...filterParams(this.#filter),
      JSON.stringify(listed),
    )
  }
}

/** One JSON array crosses from SQLite much faster than a row for each id. */
const idsOf = (sql: Sql, select: string, ...params: (string | number | bigint | null)[]): number[] =>
  JSON.parse(sql.get<{ ids: string }>(`SELECT json_group_array(id) AS ids FROM (${select})`, ...params)?.ids ?? '[]')
