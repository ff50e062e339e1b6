import { Context, Effect, Fiber, Layer, Option, type Scope, Stream } from 'effect'
import { WeftError } from '../../../common/errors.ts'
import type { SessionRecord } from '../../../common/sessions.ts'
import type { AgentNote } from '../../../common/turns.ts'
import { Database, type Sql } from '../../storage/database.ts'
import { journalTopic } from '../journal/journal.ts'
import { type Deletion, erase } from './erase.ts'
import { dropLease, foreignLeases, setWaiting, takeLease, waitsOf } from './lease-rows.ts'
import { addNote } from './note-rows.ts'
import { scrub } from './scrub.ts'
import {
  addHiddenSession,
  getSession,
  latestRevision,
  markChanged,
  selectSessions,
  type SessionPatch,
  SESSIONS_TOPIC,
  setHidden,
  updateSession,
} from './session-rows.ts'
import { mergeControls, readControls, type StoredControls } from './stored-controls.ts'

type Result<A> = Effect.Effect<A, WeftError>

export interface SessionChanges {
  readonly changed: readonly SessionRecord[]
  readonly removed: readonly string[]
}

const byIds = (sql: Sql, ids: readonly string[]): SessionRecord[] =>
  ids.flatMap((id) => selectSessions(sql, 'id = ?', id))

function recent(sql: Sql, limit: number): SessionRecord[] {
  const latest = selectSessions(sql, 'NOT archived AND NOT pinned ORDER BY updated_at DESC LIMIT ?', limit)
  const pinned = selectSessions(sql, 'NOT archived AND pinned ORDER BY updated_at DESC')
  return [...latest, ...pinned].sort((a, b) => b.updatedAt - a.updatedAt)
}

/** Gives a function that reads what has changed since it was last called; the first time, `first`. */
function changeReader(first: (sql: Sql) => readonly SessionRecord[]): (sql: Sql) => SessionChanges | undefined {
  let seen: number | undefined
  return (sql) => {
    if (seen === undefined) {
      const changed = first(sql)
      seen = latestRevision(sql)
      return { changed, removed: [] }
    }
    const rows = sql.all<{ revision: number; id: string }>('SELECT * FROM session_changes WHERE revision > ?', seen)
    if (rows.length === 0) return undefined
    const ids = rows.map(({ id }) => id)
    const changed = byIds(sql, ids)
    const present = new Set(changed.map(({ id }) => id))
    seen = rows.at(-1)?.revision
    return { changed, removed: ids.filter((id) => !present.has(id)) }
  }
}

const tracesRemain = ({ message, detail }: WeftError): WeftError =>
  new WeftError({
    message: `The session is deleted, but traces of it remain until a later try succeeds. ${message}`,
    detail,
  })

const make = Effect.gen(function* () {
  const database = yield* Database
  const scope = yield* Effect.scope
  const write = <A>(id: string, body: (sql: Sql) => A): Result<A> =>
    database.transaction(body, SESSIONS_TOPIC, journalTopic(id))
  const follow = (first: (sql: Sql) => readonly SessionRecord[]): Stream.Stream<SessionChanges, WeftError> =>
    Stream.suspend(() => {
      const next = changeReader(first)
      return database.commits(SESSIONS_TOPIC).pipe(
        Stream.mapEffect(() => database.read(next)),
        Stream.filter((changes) => changes !== undefined),
      )
    })

  return SessionStore.of({
    create: (record, notes = []) =>
      write(record.id, (sql) => {
        addHiddenSession(sql, record)
        for (const note of notes) addNote(sql, record.id, note)
        setHidden(sql, record.id, false)
      }),
    get: (id) => database.read((sql) => getSession(sql, id)),
    existing: (ids) => database.read((sql) => byIds(sql, ids)),
    inGroup: (group) => database.read((sql) => selectSessions(sql, '"group" = ? ORDER BY key', group)),
    recent: (limit) => database.read((sql) => recent(sql, limit)),
    update: (id, patch) => write(id, (sql) => updateSession(sql, id, patch)),
    read: (body) => database.read(body),
    change: (id, body) =>
      write(id, (sql) => {
        markChanged(sql, getSession(sql, id).id)
        return body(sql)
      }),
    awaitRows: (body) =>
      database.commits(SESSIONS_TOPIC).pipe(
        Stream.mapEffect(() => database.read(body)),
        Stream.filter((found) => found !== undefined),
        Stream.runHead,
        Effect.map(Option.getOrThrow),
      ),
    controls: (id) => database.read((sql) => readControls(sql, id)),
    mergeControls: (id, patch) =>
      write(id, (sql) => {
        getSession(sql, id)
        mergeControls(sql, id, patch)
        markChanged(sql, id)
      }),
    setAgentSessionId: (id, agentSessionId) =>
      write(id, (sql) => void sql.run('UPDATE sessions SET agent_session_id = ? WHERE id = ?', agentSessionId, id)),
    watchRecent: (limit) => follow((sql) => recent(sql, limit)),
    watch: (id) =>
      follow((sql) => [getSession(sql, id)]).pipe(
        Stream.takeWhile(({ removed }) => !removed.includes(id)),
        Stream.map(({ changed }) => changed.find((record) => record.id === id)),
        Stream.filter((record) => record !== undefined),
      ),
    lease: (id) =>
      Effect.acquireRelease(
        write(id, (sql) => takeLease(sql, getSession(sql, id).id)),
        () => write(id, (sql) => dropLease(sql, id)).pipe(Effect.catch((error) => Effect.logWarning(error.message))),
      ),
    leasedElsewhere: database.read((sql) => new Map(foreignLeases(sql).map(({ sessionId, pid }) => [sessionId, pid]))),
    setWaiting: (id, waiting) => write(id, (sql) => setWaiting(sql, id, waiting)),
    waits: database.read(waitsOf),
    delete: (id, options) =>
      write(id, (sql) => {
        takeLease(sql, getSession(sql, id).id)
        setHidden(sql, id, true)
      }).pipe(
        Effect.andThen(erase(database, id, options)),
        Effect.andThen(options?.scratch ? Effect.void : Effect.mapError(scrub(database), tracesRemain)),
        // It goes on if the caller leaves. If Weft quits, the next start finishes it.
        Effect.forkIn(scope),
        Effect.flatMap(Fiber.join),
      ),
  })
})

/** What is stored about sessions beside their transcripts, and which process may write to each. */
export class SessionStore extends Context.Service<
  SessionStore,
  {
    create(record: SessionRecord, notes?: readonly AgentNote[]): Result<void>
    /** Fails when there is no such session. */
    get(id: string): Result<SessionRecord>
    existing(ids: readonly string[]): Result<readonly SessionRecord[]>
    /** In the order of their creation. */
    inGroup(group: string): Result<readonly SessionRecord[]>
    /** The pinned sessions and the latest `limit` others, newest first. None is archived. */
    recent(limit: number): Result<readonly SessionRecord[]>
    /** `undefined` clears a field. `updatedAt` changes only when the patch has it. A function runs under the lock. */
    update(id: string, patch: SessionPatch): Result<SessionRecord>
    /** Reads turns and notes, with `turnRows` and `noteRows`. */
    read<A>(body: (sql: Sql) => A): Result<A>
    /** Changes a session's turns and notes in one transaction, and tells those who watch the session. */
    change<A>(id: string, body: (sql: Sql) => A): Result<A>
    /** Reads again after each change by any process, until `body` finds something. */
    awaitRows<A>(body: (sql: Sql) => A | undefined): Result<A>
    controls(id: string): Result<StoredControls>
    mergeControls(id: string, patch: StoredControls): Result<void>
    /** Notes the agent's own id for the session, so that an import knows it already. */
    setAgentSessionId(id: string, agentSessionId: string): Result<void>
    /** `recent`, then every session whose record, controls or lease any process changes. */
    watchRecent(limit: number): Stream.Stream<SessionChanges, WeftError>
    /** The same for one session. It ends when the session is deleted. */
    watch(id: string): Stream.Stream<SessionRecord, WeftError>
    /**
     * The right to write to a session, until the scope closes. It fails while another live process has it. A turn that
     * is open when it is taken or given up is closed as interrupted, so read the journal's position afterwards. It is not
     * counted: a process must not take one that it holds.
     */
    lease(id: string): Effect.Effect<void, WeftError, Scope.Scope>
    /** The pid of the holder, by session, for leases of other processes. */
    readonly leasedElsewhere: Result<ReadonlyMap<string, number>>
    setWaiting(id: string, waiting: boolean): Result<void>
    /** The program in which a turn waits for the user, by session. */
    readonly waits: Result<ReadonlyMap<string, string>>
    /** Removes the session and its text from the file, the write-ahead log, the index and backups. */
    delete(id: string, options?: Deletion): Result<void>
  }
>()('weft/SessionStore') {
  static readonly layer = Layer.effect(SessionStore, make)
}
