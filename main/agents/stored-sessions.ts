import { rm } from 'node:fs/promises'
import { join } from 'node:path'
import { Effect, Stream } from 'effect'
import { messageOf, WeftError } from '../../common/errors.ts'
import type { SessionRecord } from '../../common/sessions.ts'
import { type AgentSessionInfo, SessionBindingStore } from '../kit/index.ts'
import { workerStore } from '../models/index.ts'
import { DataFolder } from '../storage/data-folder.ts'
import { runsInWorker } from './catalogue.ts'
import { type Launch, Launcher } from './launcher.ts'
import { Pool } from './pool.ts'

export interface ImportableSession extends AgentSessionInfo {
  /** The Weft session that already stands for it. */
  readonly boundTo?: string
}

const DELETE_PATIENCE = '8 seconds'

/** A connection for a request that belongs to no open session. */
const borrow = Effect.fnUntraced(function* (launch: Launch) {
  const { process } = yield* (yield* Pool).acquire(launch, { linger: true })
  yield* process.working
  return yield* process.connection
})

export const listSessions = Effect.fnUntraced(function* (agent: string, filter?: { readonly cwd?: string }) {
  const launch = yield* (yield* Launcher).plan(agent)
  const listing = Effect.gen(function* () {
    const bindings = yield* (yield* SessionBindingStore).list()
    const bound = new Map(bindings.filter((one) => one.agent === agent).map((one) => [one.sessionId, one.sessionKey]))
    const sessions = (yield* borrow(launch)).listSessions(filter)
    return Stream.map(sessions, (session): ImportableSession => ({ ...session, boundTo: bound.get(session.sessionId) }))
  })
  return Stream.mapError(Stream.unwrap(listing), launch.explain)
}, Stream.unwrap)

export const replaySession = Effect.fnUntraced(function* (
  { id, agent, cwd }: Pick<SessionRecord, 'id' | 'agent' | 'cwd'>,
  sessionId: string,
) {
  const launch = yield* (yield* Launcher).plan(agent)
  const bind = (yield* SessionBindingStore).set({ sessionKey: id, agent, sessionId, cwd })
  const replay = Effect.map(borrow(launch), (connection) =>
    Stream.onEnd(connection.replaySession({ sessionId }, { cwd }), bind),
  )
  return Stream.mapError(Stream.unwrap(replay), launch.explain)
}, Stream.unwrap)

/** Drops a session's binding, and the agent's own copy where that can be done. */
export const forgetSession = Effect.fnUntraced(
  function* ({ id }: Pick<SessionRecord, 'id'>) {
    const bindings = yield* SessionBindingStore
    const binding = yield* bindings.get(id)
    if (!binding) return
    const { agent, sessionId } = binding
    yield* bindings.remove(id)

    // The worker's copy is a folder of Weft's own, so it goes even when its agent has left the settings.
    const store = workerStore(yield* DataFolder, agent)
    if (/^[\w-]+$/.test(sessionId))
      yield* Effect.tryPromise({
        try: () => rm(join(store, sessionId), { recursive: true, force: true }),
        catch: (error) => error,
      })

    yield* Effect.gen(function* () {
      const launch = yield* (yield* Launcher).plan(agent)
      if (!runsInWorker(launch.agent)) yield* (yield* borrow(launch)).deleteSession({ sessionId })
    }).pipe(Effect.scoped, Effect.timeout(DELETE_PATIENCE), Effect.ignore)
  },
  Effect.mapError((error) => new WeftError({ message: messageOf(error) })),
)
