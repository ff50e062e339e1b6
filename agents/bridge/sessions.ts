import { isAbsolute } from 'node:path'
import * as acp from '@agentclientprotocol/sdk'
import type { SessionConfig } from './config.ts'
import type { Peer } from './peer.ts'
import type { SessionRegistry } from './registry.ts'
import { LiveSession } from './session.ts'
import { findStored, isSessionId, type StoredSession } from './store.ts'

function newRecord(sessionId: string, cwd: string): StoredSession {
  const now = new Date().toISOString()
  return { sessionId, cwd, title: null, createdAt: now, updatedAt: now }
}

const timeOf = ({ updatedAt }: acp.SessionInfo): number => Date.parse(updatedAt ?? '') || 0

function notFound(sessionId: string): acp.RequestError {
  const { code, data } = acp.RequestError.sessionNotFound(sessionId)
  return new acp.RequestError(code, `Session not found: ${sessionId}`, data)
}

/** Opens, lists and ends sessions, whether they are live or only stored. */
export class Sessions {
  readonly #config: SessionConfig
  readonly #registry: SessionRegistry

  constructor(config: SessionConfig, registry: SessionRegistry) {
    this.#config = config
    this.#registry = registry
  }

  live(sessionId: string): LiveSession {
    const session = this.#registry.get(sessionId)
    if (!session) throw notFound(sessionId)
    return session
  }

  async create(params: acp.NewSessionRequest): Promise<acp.NewSessionResponse> {
    const sessionId = crypto.randomUUID()
    const session = await this.#open(newRecord(sessionId, params.cwd), params)
    await this.#register(session)
    return { sessionId, ...session.controls.state }
  }

  async load(params: acp.LoadSessionRequest, peer: Peer): Promise<acp.LoadSessionResponse> {
    const session = await this.#reopen(params)
    for await (const update of session.replay()) {
      peer.send(update)
      await peer.sent
    }
    session.greet(peer)
    return session.controls.state
  }

  async resume(params: acp.ResumeSessionRequest, peer: Peer): Promise<acp.ResumeSessionResponse> {
    const session = await this.#reopen(params)
    session.greet(peer)
    return session.controls.state
  }

  async list({ cwd }: acp.ListSessionsRequest): Promise<acp.ListSessionsResponse> {
    const stored = (await this.#config.sessionStore?.list({ cwd: cwd ?? undefined })) ?? []
    const live = [...this.#registry.values()].map((session) => session.record)
    const byId = new Map([...stored, ...live].map((record) => [record.sessionId, record]))
    const sessions = [...byId.values()]
      .filter((record) => !cwd || record.cwd === cwd)
      .sort((a, b) => timeOf(b) - timeOf(a))
      .map(({ sessionId, cwd, title, updatedAt, additionalDirectories, _meta }) => ({
        sessionId,
        cwd,
        title,
        updatedAt,
        additionalDirectories,
        _meta,
      }))
    return { sessions }
  }

  async setTitle(sessionId: string, title: string): Promise<acp.SetSessionTitleResponse> {
    const live = this.#registry.get(sessionId)
    if (live) await live.save({ title })
    else {
      const stored = await this.#stored(sessionId)
      if (!stored) throw notFound(sessionId)
      await this.#config.sessionStore?.save({ ...stored, title })
    }
    return { title }
  }

  async close(sessionId: string): Promise<void> {
    const session = this.#registry.get(sessionId)
    this.#registry.delete(sessionId)
    await session?.close()
  }

  async delete(sessionId: string): Promise<void> {
    if (!isSessionId(sessionId)) return
    const store = this.#config.sessionStore
    if (store && !store.delete) throw acp.RequestError.methodNotFound('session/delete')
    let session = this.#registry.get(sessionId)
    await this.close(sessionId)
    if (!session) {
      // A record too damaged to read can still be deleted.
      const stored = await this.#stored(sessionId).catch(() => undefined)
      // Only the agent knows where its SessionManager keeps the conversation.
      if (stored?.hasSessionManager ?? !store?.context) {
        const record = stored ?? newRecord(sessionId, process.cwd())
        session = await this.#open(record, { cwd: record.cwd, mcpServers: [] })
        await session.close()
      }
    }
    // Any plugin can stand in as a `sessionManager`.
    await session?.agent.sessionManager?.deleteSession?.()
    await store?.delete?.(sessionId)
  }

  #stored(sessionId: string): Promise<StoredSession | undefined> {
    if (!isSessionId(sessionId)) throw notFound(sessionId)
    return findStored(this.#config.sessionStore, sessionId)
  }

  #open(record: StoredSession, params: acp.NewSessionRequest, previous?: LiveSession): Promise<LiveSession> {
    if (!isAbsolute(params.cwd))
      throw acp.RequestError.invalidParams(undefined, `cwd must be an absolute path, not "${params.cwd}"`)
    return LiveSession.open(this.#config, record, params, previous)
  }

  /** Load and resume differ only in the replay. Both build the agent anew, so remembered answers are forgotten. */
  async #reopen({ sessionId, ...params }: acp.ResumeSessionRequest): Promise<LiveSession> {
    const previous = this.#registry.get(sessionId)
    await previous?.stopTurn()
    const stored = await this.#stored(sessionId)
    const known = previous && (!stored || timeOf(previous.record) >= timeOf(stored)) ? previous.record : stored
    const record = { ...(known ?? newRecord(sessionId, params.cwd)), cwd: params.cwd }
    const session = await this.#open(record, { ...params, mcpServers: params.mcpServers ?? [] }, previous)
    // With no record of a session, only the agent's own storage can vouch for it.
    if (!known && session.agent.messages.length === 0) {
      await session.close()
      throw notFound(sessionId)
    }
    await this.#register(session)
    return session
  }

  async #register(session: LiveSession): Promise<void> {
    const { sessionId } = session.record
    const replaced = this.#registry.get(sessionId)
    this.#registry.set(sessionId, session)
    await replaced?.close()
    await session.save()
  }
}
