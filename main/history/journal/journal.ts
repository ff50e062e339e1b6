import { Context, Effect, Layer, Stream } from 'effect'
import type { WeftError } from '../../../common/errors.ts'
import {
  type Entry,
  fold,
  type Position,
  textOf,
  type TranscriptItem,
  type TranscriptPage,
} from '../../../common/transcript/index.ts'
import { Database, type Sql } from '../../storage/database.ts'
import { SESSIONS_TOPIC } from '../sessions/session-rows.ts'
import { breathe, shareLock } from '../slices.ts'
import { type Head, headOf } from './head.ts'
import { entriesAfter, type PageRequest, readOutput, readPage, readPlan } from './read.ts'
import { appendBatch, batchesOf } from './write.ts'

const PROMPTS = { wanted: 50, itemsPerRead: 250, itemsSearched: 5000 }

export const journalTopic = (sessionId: string): string => `journal ${sessionId}`

const make = Effect.gen(function* () {
  const database = yield* Database
  const read = <A>(sessionId: string, body: (sql: Sql, head: Head) => A): Effect.Effect<A, WeftError> =>
    database.read((sql) => body(sql, headOf(sql, sessionId)))
  const page = (sessionId: string, request: PageRequest): Effect.Effect<TranscriptPage, WeftError> =>
    read(sessionId, (sql, head) => readPage(sql, head, request))

  /** Reads until it has caught up. The cursor outlives the stream, so that a watcher can go on from it. */
  const catchUp = (sessionId: string, cursor: { seq: number }): Stream.Stream<readonly Entry[], WeftError> =>
    Stream.unfold(
      'first' as 'first' | 'behind' | 'level',
      Effect.fnUntraced(function* (state) {
        if (state === 'level') return undefined
        if (state === 'behind') yield* breathe
        return yield* read(sessionId, (sql, head) => {
          const batch = head.seq > cursor.seq ? entriesAfter(sql, head.session, cursor.seq) : []
          const last = batch.at(-1)
          if (!last) return undefined
          cursor.seq = last.seq
          return [batch, last.seq < head.seq ? 'behind' : 'level'] as const
        })
      }),
    )
  const entries = (sessionId: string, after = 0): Stream.Stream<readonly Entry[], WeftError> =>
    Stream.suspend(() => catchUp(sessionId, { seq: after }))

  return Journal.of({
    position: (sessionId) => read(sessionId, (_, { seq, itemCount }) => ({ seq, itemCount })),
    append: Effect.fnUntraced(function* (sessionId, appended, alongside) {
      for (const batch of batchesOf(appended)) {
        if (batch.entries[0] !== appended[0]) yield* shareLock
        const also = batch.entries.at(-1) === appended.at(-1) ? alongside : undefined
        const write = (sql: Sql): void => {
          appendBatch(sql, sessionId, batch)
          also?.(sql)
        }
        yield* database.transaction(write, journalTopic(sessionId), ...(also ? [SESSIONS_TOPIC] : []))
      }
    }),
    page,
    plan: (sessionId, seq) => read(sessionId, (sql, head) => readPlan(sql, head, seq)),
    output: (sessionId, item, start, length) =>
      read(sessionId, (sql, head) => readOutput(sql, head, item, start, length)),
    entries,
    watch: (sessionId, after) =>
      Stream.suspend(() => {
        const cursor = { seq: after }
        return Stream.flatMap(database.commits(journalTopic(sessionId)), () => catchUp(sessionId, cursor))
      }),
    items: Effect.fnUntraced(function* (sessionId) {
      const items: TranscriptItem[] = []
      yield* Stream.runForEach(entries(sessionId), (batch) =>
        Effect.sync(() => {
          for (const entry of batch) items[entry.item] = fold(items[entry.item], entry)
        }),
      )
      return items
    }),
    prompts: Effect.fnUntraced(function* (sessionId) {
      const prompts = new Map<string, number>()
      let end: number | undefined
      for (let seen = 0; seen < PROMPTS.itemsSearched && end !== 0; seen += PROMPTS.itemsPerRead) {
        const { items } = yield* page(sessionId, { count: PROMPTS.itemsPerRead, end })
        for (const item of items.toReversed())
          if (item.type === 'prompt' && !item.automatic && !prompts.has(textOf(item.blocks)))
            prompts.set(textOf(item.blocks), item.index)
        if (prompts.size >= PROMPTS.wanted) break
        end = items[0]?.index ?? 0
        yield* breathe
      }
      return [...prompts].flatMap(([text, item]) => (text ? { text, item } : [])).slice(0, PROMPTS.wanted)
    }),
  })
})

/** The transcripts of all sessions. */
export class Journal extends Context.Service<
  Journal,
  {
    position(sessionId: string): Effect.Effect<Position, WeftError>
    /**
     * Commits entries that follow on from `position`, then tells watchers. A frame's entries are one transaction; a
     * flood is cut into several. Merging and indexing happen here too, so the end of a turn needs no other call.
     * `alongside` changes the session's other rows in the transaction of the last entry.
     */
    append(sessionId: string, entries: readonly Entry[], alongside?: (sql: Sql) => void): Effect.Effect<void, WeftError>
    /** Up to `count` items before `end`, as they were at `seq`. Long output keeps its end only. */
    page(sessionId: string, request: PageRequest): Effect.Effect<TranscriptPage, WeftError>
    /** The latest plan as it was at `seq`. */
    plan(sessionId: string, seq: number): Effect.Effect<TranscriptItem | undefined, WeftError>
    output(sessionId: string, item: number, start: number, length: number): Effect.Effect<string, WeftError>
    /** The entries after `after` that are there now, in bounded batches. */
    entries(sessionId: string, after?: number): Stream.Stream<readonly Entry[], WeftError>
    /** The same without end, as any process commits more. */
    watch(sessionId: string, after: number): Stream.Stream<readonly Entry[], WeftError>
    /** The whole transcript, with whole output. */
    items(sessionId: string): Effect.Effect<readonly TranscriptItem[], WeftError>
    /** The user's latest distinct prompts, newest first. */
    prompts(sessionId: string): Effect.Effect<readonly { text: string; item: number }[], WeftError>
  }
>()('weft/Journal') {
  static readonly layer = Layer.effect(Journal, make)
}
