import { Effect, Stream } from 'effect'
import type { WeftError } from '../../common/errors.ts'
import type { SessionListChange, SessionRecord, SessionState, SessionSummary } from '../../common/sessions.ts'
import { noteRows, SessionStore, turnRows } from '../history/index.ts'
import { SessionRunners } from './runners.ts'
import { activityOf, AT_REST } from './live-state.ts'

const LISTED = 200

/** What is stored about sessions, joined with what is happening in them. */
export interface SessionViews {
  summaries(ids: readonly string[]): Effect.Effect<readonly SessionSummary[], WeftError>
  readonly list: Stream.Stream<SessionListChange, WeftError>
  watch(id: string): Stream.Stream<SessionState, WeftError>
}

export const makeViews = Effect.gen(function* () {
  const store = yield* SessionStore
  const runners = yield* SessionRunners

  const summarise = Effect.fnUntraced(function* (records: readonly SessionRecord[]) {
    const leases = yield* store.leasedElsewhere
    const waits = leases.size > 0 ? yield* store.waits : undefined
    return records.map(({ choices: _choices, ...record }): SessionSummary => {
      if (!leases.has(record.id))
        return { ...record, elsewhere: false, activity: activityOf(runners.find(record.id)?.state.now ?? AT_REST) }
      const waitsIn = waits?.get(record.id)
      return { ...record, elsewhere: true, waitsIn, activity: waitsIn ? 'waiting' : 'working' }
    })
  })

  const stateOf = Effect.fnUntraced(function* (id: string) {
    const record = yield* store.get(id)
    const [summary] = yield* summarise([record])
    const { accepts, ...controls } = yield* store.controls(id)
    const { phase: _phase, waiting: _waiting, ...facts } = runners.find(id)?.state.now ?? AT_REST
    const owed = yield* store.read((sql) => ({
      queue: turnRows.queueOf(sql, id),
      notes: noteRows.joinNotes(noteRows.unsentNotes(sql, id)),
    }))
    return { ...(summary as SessionSummary), ...facts, ...owed, controls, accepts }
  })

  const views: SessionViews = {
    summaries: (ids) => Effect.flatMap(store.existing(ids), summarise),
    list: Stream.unwrap(
      Effect.map(runners.subscribe, (ids) =>
        Stream.chunks(ids).pipe(
          Stream.mapEffect((chunk) =>
            Effect.map(store.existing([...new Set(chunk)]), (changed) => ({ changed, removed: [] })),
          ),
          Stream.merge(store.watchRecent(LISTED)),
          Stream.mapEffect(({ changed, removed }) =>
            Effect.map(summarise(changed), (summaries) => ({ changed: summaries, removed })),
          ),
        ),
      ),
    ),
    watch: (id) =>
      Stream.unwrap(
        Effect.map(runners.subscribe, (ids) =>
          Stream.filter(ids, (changed) => changed === id).pipe(
            Stream.merge(store.watch(id), { haltStrategy: 'right' }),
            Stream.chunks,
            Stream.mapEffect(() => stateOf(id)),
          ),
        ),
      ),
  }
  return views
})
