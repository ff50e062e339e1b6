import { authStatusOf } from '../auth.ts'
import { dropOldest } from '../bounded.ts'
import type { AuthStatus } from '../types/agent.ts'
import { type Json, object, string } from '../wire/json.ts'
import { ErrorCode, type IncomingRequest, type RpcHandlers } from '../wire/rpc.ts'
import { offersFileMethod, serveFile } from './client-files.ts'
import type { SessionHost } from './host.ts'
import { OpenRequest } from './open-request.ts'
import { askQuestion } from './question.ts'
import { refuse, WireSession, type SessionSetup } from './session.ts'

const MAX_EARLY_BYTES = 16 * 2 ** 20
const MAX_REMEMBERED = 10_000

/** Hands each message from the agent to the session that it is about. */
export class Router implements RpcHandlers {
  readonly sessions = new Map<string, WireSession>()
  /** What the agent last announced. */
  authStatus: AuthStatus = { state: 'unknown' }
  readonly #host: SessionHost
  /** The open session that each sub-agent's session descends from. */
  readonly #owners = new Map<string, WireSession>()
  /** Requests to visit a URL, by the id with which the agent says that the visit is over. */
  readonly #visits = new Map<unknown, IncomingRequest>()
  /** Updates for sessions whose `session/new` has not been answered yet. */
  #early: { sessionId: string; update: Json; bytes: number }[] = []
  #earlyBytes = 0
  #awaitedSessions = 0

  constructor(host: SessionHost) {
    this.#host = host
  }

  /** Keeps updates for unknown sessions until the returned function is called. */
  expectSession(): () => void {
    this.#awaitedSessions++
    return () => {
      if (--this.#awaitedSessions > 0) return
      this.#early = []
      this.#earlyBytes = 0
    }
  }

  add(setup: Omit<SessionSetup, 'forget'>): WireSession {
    const forget = (): void => {
      if (this.sessions.get(setup.sessionId) === session) this.sessions.delete(setup.sessionId)
      for (const [child, owner] of this.#owners) if (owner === session) this.#owners.delete(child)
    }
    const session = new WireSession(this.#host, { ...setup, forget })
    this.sessions.get(setup.sessionId)?.dispose()
    this.sessions.set(setup.sessionId, session)
    return session
  }

  deliverEarly({ sessionId }: WireSession): void {
    for (const early of this.#early)
      if (early.sessionId === sessionId) this.#deliver(sessionId, early.update, early.bytes)
  }

  onNotification(method: string, params: Json, bytes: number): void {
    if (method === 'auth/status_update') this.authStatus = authStatusOf(params)
    else if (method === 'elicitation/complete') this.#completeVisit(params.elicitationId)
    else {
      const update =
        method === 'session/update' ? object(params.update) : this.#host.profile.dialect.notification?.(method, params)
      if (update && typeof params.sessionId === 'string') this.#deliver(params.sessionId, update, bytes)
    }
  }

  onRequest(request: IncomingRequest): void {
    const { method, params, answer } = request
    const sessionId = string(params.sessionId)
    const owner = this.#owners.get(sessionId ?? '')
    const session = owner ?? this.sessions.get(sessionId ?? '')
    if (method === 'session/request_permission' || method === 'elicitation/create') {
      if (params.mode === 'url') dropOldest(this.#visits.set(params.elicitationId, request), MAX_REMEMBERED)
      if (session) session.ask(request, owner && sessionId)
      else if (method === 'elicitation/create' && sessionId === undefined) this.#askOutsideSessions(request)
      else refuse(request)
    } else if (!offersFileMethod(this.#host, method)) {
      answer({ error: { code: ErrorCode.methodNotFound, message: `Method not found: ${method}` } })
    } else if (session) void serveFile(this.#host, session.folders, method, params).then(answer)
    else answer({ error: { code: ErrorCode.invalidParams, message: `Unknown session: ${sessionId}` } })
  }

  #deliver(sessionId: string, update: Json, bytes: number): void {
    const direct = this.sessions.get(sessionId)
    const session = direct ?? this.#owners.get(sessionId)
    if (session) {
      const child = update.sessionUpdate === 'subagent_update' ? string(update.sessionId) : undefined
      if (child !== undefined && !this.sessions.has(child)) dropOldest(this.#owners.set(child, session), MAX_REMEMBERED)
      session.receive(update, bytes, direct ? undefined : sessionId)
    } else if (this.#awaitedSessions > 0 && (this.#earlyBytes += bytes) <= MAX_EARLY_BYTES) {
      this.#early.push({ sessionId, update, bytes })
    }
  }

  #askOutsideSessions(request: IncomingRequest): void {
    const { options, context } = this.#host
    new OpenRequest(request, askQuestion({}, request.params, options.onQuestion), () => {}).start(context)
  }

  #completeVisit(elicitationId: unknown): void {
    const request = this.#visits.get(elicitationId)
    this.#visits.delete(elicitationId)
    request?.answer({ result: { action: 'accept' } })
    request?.onWithdrawn?.()
  }
}
