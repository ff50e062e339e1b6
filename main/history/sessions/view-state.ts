import { Effect, Stream } from 'effect'
import type { WeftError } from '../../../common/errors.ts'
import { Database } from '../../storage/database.ts'

const ROW = 'FROM view_state WHERE session_id IS ? AND key = ?'

/** A small value, such as a layout or a draft. One that is stored with a session is deleted with it. */
export const readView = (key: string, sessionId?: string): Effect.Effect<string | null, WeftError, Database> =>
  Effect.flatMap(Database, (database) =>
    database.read((sql) => sql.get<{ value: string }>(`SELECT value ${ROW}`, sessionId ?? null, key)?.value ?? null),
  )

const topicOf = (key: string, sessionId?: string): string => `view ${key} ${sessionId}`

/** The value now, and whenever a window of any process changes it. */
export const watchView = (key: string, sessionId?: string): Stream.Stream<string | null, WeftError, Database> =>
  Stream.unwrap(Effect.map(Database, (database) => database.commits(topicOf(key, sessionId)))).pipe(
    Stream.mapEffect(() => readView(key, sessionId)),
    Stream.changes,
  )

export const writeView = (
  key: string,
  sessionId: string | undefined,
  value: string | null,
): Effect.Effect<void, WeftError, Database> =>
  Effect.flatMap(Database, (database) =>
    database.transaction(
      (sql) => {
        sql.run(`DELETE ${ROW}`, sessionId ?? null, key)
        // A pane may save its draft just after its session was deleted.
        const gone =
          sessionId !== undefined && !sql.get('SELECT 1 FROM sessions WHERE id = ? AND NOT hidden', sessionId)
        if (value !== null && !gone) sql.run('INSERT INTO view_state VALUES (?, ?, ?)', sessionId ?? null, key, value)
      },
      topicOf(key, sessionId),
    ),
  )
