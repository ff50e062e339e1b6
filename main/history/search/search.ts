import { Effect, Option, Stream } from 'effect'
import { WeftError } from '../../../common/errors.ts'
import type { HistoryFilter, SearchHit } from '../../../common/history.ts'
import type { Sought } from '../../../common/search-text.ts'
import { type Entry, fold } from '../../../common/transcript/index.ts'
import type { Database, Sql } from '../../storage/database.ts'
import { leadOf } from '../journal/write.ts'
import { tailOf } from '../journal/head.ts'
import { decodeSegment, type Segment, SEGMENT_COLUMNS, type SegmentRow } from '../journal/segment.ts'
import { filterParams, SESSION_FILTER } from '../sessions/listing.ts'
import { breathe, withinSlice } from '../slices.ts'
import { Candidates } from './candidates.ts'
import { parseQuery, type Query } from './query.ts'
import { itemOf } from './search-index.ts'
import type { shownFields } from './shown-fields.ts'

const LONGEST_QUERY = 2000
const SESSION = 'SELECT id, title, agent, project FROM sessions WHERE key = ? AND NOT hidden'

export interface SearchRequest {
  readonly query: string
  readonly filter: HistoryFilter
  readonly limit: number
}

/** One search, which goes from the newest text to the oldest and can pause after any segment. */
class Search {
  readonly #query: Query
  readonly #sought: Sought
  readonly #shownFields: typeof shownFields
  readonly #filter: HistoryFilter
  readonly #limit: number
  readonly #seen = new Set<string>()
  readonly #hits: SearchHit[] = []
  #candidates: Candidates | undefined

  constructor(query: Query, { query: text, filter, limit }: SearchRequest, read: typeof shownFields) {
    this.#shownFields = read
    this.#sought = { text, asWords: true }
    this.#query = query
    this.#filter = filter
    this.#limit = limit
  }

  /** The hits of one slice of work, and whether there is more to do. */
  advance(sql: Sql): { hits: SearchHit[]; more: boolean } {
    const more = withinSlice(() => this.#step(sql))
    return { hits: this.#hits.splice(0), more }
  }

  #step(sql: Sql): boolean {
    if (!this.#candidates) this.#searchTails(sql)
    this.#candidates ??= new Candidates(sql, this.#query.words, this.#filter)
    if (this.#seen.size >= this.#limit) return false
    const id = this.#candidates.next(sql)
    if (typeof id !== 'number') return id === 'none yet'
    const row = sql.get<SegmentRow & { session: number }>(
      `SELECT ${SEGMENT_COLUMNS}, session FROM runs WHERE id = ?`,
      id,
    )
    if (row) this.#consider(sql, row.session, decodeSegment(row))
    return true
  }

  /** The newest text of running turns is not in the index yet. */
  #searchTails(sql: Sql): void {
    const { from = 0, to = Infinity } = this.#filter
    const sessions = sql.all<{ session: number }>(
      `SELECT key AS session FROM sessions WHERE ${SESSION_FILTER} AND NOT hidden AND key IN (SELECT session FROM tail)`,
      ...filterParams(this.#filter),
    )
    const segments = sessions.flatMap(({ session }) =>
      Array.from(
        Map.groupBy(tailOf(sql, session), ({ item }) => item),
        ([item, entries]) => ({
          session,
          at: entries[0]?.at ?? 0,
          segment: { lead: leadOf(sql, session, item), entries },
        }),
      ),
    )
    for (const { session, at, segment } of segments.sort((a, b) => b.at - a.at)) {
      if (at >= from && at < to && this.#seen.size < this.#limit) this.#consider(sql, session, segment)
    }
  }

  #consider(sql: Sql, sessionKey: number, segment: Segment): void {
    const first = segment.entries[0] as Entry
    const key = `${sessionKey} ${first.item}`
    const snippet = this.#seen.has(key)
      ? undefined
      : this.#query.match(this.#shownFields(itemOf(segment), this.#sought))
    const session = snippet && sql.get<SearchHit['session']>(SESSION, sessionKey)
    if (!session) return
    this.#seen.add(key)
    this.#hits.push({ session, item: first.item, type: fold(undefined, first).type, at: first.at, snippet })
  }
}

/** Hits, newest first, one for each item that matches. */
export const search = (
  database: Database['Service'],
  request: SearchRequest,
): Stream.Stream<readonly SearchHit[], WeftError> =>
  // The Markdown parser is left out of the start.
  Stream.flatMap(Stream.fromEffect(Effect.promise(() => import('./shown-fields.ts'))), ({ shownFields: read }) => {
    if (request.query.length > LONGEST_QUERY) {
      return Stream.fail(new WeftError({ message: `A search can have up to ${LONGEST_QUERY} characters.` }))
    }
    const query = parseQuery(request.query)
    if (!query) return Stream.empty
    const running = new Search(query, request, read)
    return Stream.paginate(
      undefined,
      Effect.fnUntraced(function* () {
        const { hits, more } = yield* database.read((sql) => running.advance(sql))
        if (more) yield* breathe
        return [hits.length > 0 ? [hits] : [], more ? Option.some(undefined) : Option.none()] as const
      }),
    )
  })
