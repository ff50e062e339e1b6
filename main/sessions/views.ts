import { Effect, Stream } from 'effect'
import type { WeftError } from '../../common/errors.ts'
import type { SessionListChange, SessionRecord, SessionState, SessionSummary } from '../../common/sessions.ts'
import { SessionStore } from '../history/index.ts'
import { LiveSessions } from './live-sessions.ts'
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
  const live = yield* LiveSessions

  const summarise = (records: readonly SessionRecord[]): Effect.Effect<SessionSummary[], WeftError> =>
    Effect.map(store.leasedElsewhere, (leases) =>
      records.map(({ handoff: _handoff, choices: _choices, ...record }) => {
        const elsewhere = leases.has(record.id)
        return {
          ...record,
          elsewhere,
          activity: elsewhere ? 'working' : activityOf(live.find(record.id)?.state.now ?? AT_REST),
        }
      }),
    )

  const stateOf = Effect.fnUntraced(function* (id: string) {
    const record = yield* store.get(id)
    const [summary] = yield* summarise([record])
    const { accepts, ...controls } = yield* store.controls(id)
    const { phase: _phase, waiting: _waiting, ...facts } = live.find(id)?.state.now ?? AT_REST
    return { ...(summary as SessionSummary), ...facts, controls, accepts, handoff: record.handoff }
  })

  const views: SessionViews = {
    summaries: (ids) => Effect.flatMap(store.existing(ids), summarise),
    list: Stream.unwrap(
      Effect.map(live.subscribe, (ids) =>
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
        Effect.map(live.subscribe, (ids) =>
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
