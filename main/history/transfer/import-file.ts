import { randomUUID } from 'node:crypto'
import { Effect, Stream } from 'effect'
import { WeftError } from '../../../common/errors.ts'
import { Secrets } from '../../settings/index.ts'
import { Database } from '../../storage/database.ts'
import { mergeControls } from '../sessions/stored-controls.ts'
import { readSessionFile } from './session-file.ts'
import { stagedImport } from './staged-import.ts'

const UUID = /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/

/** Imports a JSON export and gives the session's id. */
export const importFile = Effect.fnUntraced(function* (name: string, text: string) {
  const database = yield* Database
  const { redactor } = yield* Secrets
  const { session, entries } = yield* readSessionFile(name, text)
  const { agent, title, cwd, renamed = false, pinned = false, archived = false, context } = session

  // Bindings, worktrees and checkpoints go by a session's id, so the file may not claim one that was ever used here.
  const wanted = session.id ?? ''
  const used = yield* database.read((sql) => sql.get('SELECT 1 FROM session_changes WHERE id = ?', wanted))
  const id = used || !UUID.test(wanted) ? randomUUID() : wanted
  const [createdAt, updatedAt] = [Math.min(session.createdAt, Date.now()), Math.min(session.updatedAt, Date.now())]

  yield* stagedImport(
    {
      id,
      agent,
      title,
      renamed,
      cwd,
      project: cwd,
      createdAt,
      updatedAt,
      pinned,
      archived,
      unread: false,
    },
    Stream.fromIterable(entries).pipe(
      Stream.grouped(2000),
      Stream.map((batch) => redactor.data(batch)),
    ),
    { finish: (sql) => context && mergeControls(sql, id, { context }) },
  ).pipe(
    Effect.mapError(
      ({ message, detail }) => new WeftError({ message: `${name} was not imported. ${message}`, detail }),
    ),
  )
  return id
})
