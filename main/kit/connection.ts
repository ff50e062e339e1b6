import { Effect, Option, Stream } from 'effect'
import { authStatusOf } from './auth.ts'
import { findSession, findStore, unbind } from './bindings/lookup.ts'
import type { RequestError } from './errors.ts'
import { requireFeature } from './features.ts'
import type { SessionHost } from './session/host.ts'
import { SessionOpener } from './session/opener.ts'
import { Router } from './session/router.ts'
import type { AgentInfo, AgentSessionInfo } from './types/agent.ts'
import type { AcpConnection } from './types/connection.ts'
import { defined, type Json, number, objects, string, strings } from './wire/json.ts'
import type { Link } from './wire/link.ts'

function sessionsIn({ sessions }: Json): AgentSessionInfo[] {
  return objects(sessions).flatMap(({ sessionId, cwd, additionalDirectories, title, updatedAt }) => {
    if (typeof sessionId !== 'string' || typeof cwd !== 'string') return []
    const more = strings(additionalDirectories)
    return [
      defined({
        sessionId,
        cwd,
        additionalDirectories: more.length > 0 ? more : undefined,
        title: string(title),
        updatedAt: number(Date.parse(string(updatedAt) ?? '')),
      }),
    ]
  })
}

function listSessions(link: Link, cwd: string | undefined): Stream.Stream<AgentSessionInfo, RequestError> {
  // An agent that hands out a cursor twice would be asked for ever.
  const seen = new Set<string>()
  return Stream.paginate(undefined as string | undefined, (cursor) =>
    Effect.map(link.request('session/list', { cwd, cursor }), (page) => {
      const next = string(page.nextCursor)
      const more = next && !seen.has(next) && seen.add(next)
      return [sessionsIn(page), more ? Option.some(next) : Option.none()] as const
    }),
  )
}

/** The connection to an agent that has answered `initialize`. */
export function connectionOf(host: SessionHost, agentInfo: AgentInfo | undefined): AcpConnection {
  const { link, profile, features } = host
  const router = new Router(host)
  const opener = new SessionOpener(host, router)
  link.peer.handlers = router
  link.onEnd((error) => router.sessions.forEach((session) => session.dispose(error)))

  const announcedStatus = Effect.sync(() => router.authStatus)
  const forgetStatus = (): void => void (router.authStatus = { state: 'unknown' })
  return {
    agent: profile.agent,
    profile,
    pid: link.process.pid,
    agentInfo,
    authMethods: link.authMethods,
    features,
    capabilities: features,
    ended: link.ended,
    state: Effect.sync(() => (link.closed ? 'ended' : host.unsettled.size > 0 ? 'unsettled' : 'open')),
    commandsRunning: Effect.promise(() => link.process.commands.anyRunning()),
    authStatus: features.authStatus
      ? Effect.catch(link.requestWith('auth/status', {}, authStatusOf), () => announcedStatus)
      : announcedStatus,
    newSession: (options) => opener.create(options),
    loadSession: (target, options) => opener.load(target, options),
    replaySession: (target, options) => opener.replay(target, options),
    listSessions: (filter) =>
      Stream.unwrap(Effect.map(requireFeature(host, 'listSessions'), () => listSessions(link, filter?.cwd))),
    deleteSession: Effect.fnUntraced(function* (target) {
      yield* requireFeature(host, 'deleteSession')
      const { sessionId } = yield* findSession(host, target)
      yield* Effect.promise(async () => router.sessions.get(sessionId)?.close())
      yield* link.request('session/delete', { sessionId })
      const store = yield* findStore(host)
      if (store) yield* unbind(store, profile.agent, sessionId)
    }),
    authenticate: (methodId) =>
      Effect.andThen(Effect.sync(forgetStatus), Effect.asVoid(link.request('authenticate', { methodId }, Infinity))),
    logout: () =>
      requireFeature(host, 'logout').pipe(
        Effect.map(forgetStatus),
        Effect.andThen(link.request('logout', {})),
        Effect.asVoid,
      ),
    close: () =>
      Effect.promise(() => {
        // No answer is waited for: the end of input follows, and then the signals.
        for (const session of router.sessions.values()) {
          session.sendCancel()
          void session.sendClose()
        }
        return link.close()
      }),
  }
}
