import { Effect, Stream } from 'effect'
import { HistoryContract } from '../../common/contract/history.ts'
import { Database } from '../storage/database.ts'
import { outline, timeline, totals } from './digest/index.ts'
import { search } from './search/search.ts'
import { facets, listSessions } from './sessions/listing.ts'
import { latestRevision, SESSIONS_TOPIC } from './sessions/session-rows.ts'
import { importFile } from './transfer/import-file.ts'
import { exportSession } from './transfer/export.ts'
import { usage } from './turns/usage.ts'

/** Importing from an agent is served by main/sessions. */
const Own = HistoryContract.omit('history.importAgent')

/** It brings the Markdown parser, which the start does not need. */
const finding = Effect.promise(() => import('./search/find.ts'))

export const HistoryHandlers = Own.toLayer(
  Effect.gen(function* () {
    const database = yield* Database
    const sessionsChanged = database.commits(SESSIONS_TOPIC).pipe(
      Stream.mapEffect(() => database.read(latestRevision)),
      Stream.changes,
    )
    return Own.of({
      'history.list': (request) =>
        Stream.mapEffect(sessionsChanged, () => database.read((sql) => listSessions(sql, request))),
      'history.facets': () => database.read(facets),
      'history.search': (request) => search(database, request),
      'history.locate': (hit) => Effect.flatMap(finding, ({ locate }) => locate(hit)),
      'history.find': ({ sessionId, query }) =>
        Stream.unwrap(Effect.map(finding, ({ find }) => find(sessionId, query))),
      'history.timeline': ({ sessionId }) => timeline(sessionId),
      'history.outline': ({ sessionId, after }) => outline(sessionId, after),
      'history.totals': ({ sessionId }) => totals(sessionId),
      'history.usage': ({ periods }) => usage(periods),
      'history.watchUsage': ({ periods }) =>
        sessionsChanged.pipe(
          Stream.mapEffect(() => usage(periods)),
          Stream.flatMap((rows) => Stream.concat(Stream.make(rows), Stream.fromEffectDrain(Effect.sleep('1 second')))),
        ),
      'history.export': ({ sessionId, format }) => exportSession(sessionId, format),
      'history.importFile': ({ name, text }) => importFile(name, text),
    })
  }),
)
