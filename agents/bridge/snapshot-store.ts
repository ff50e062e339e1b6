import type { SessionUpdate } from '@agentclientprotocol/sdk'
import { Agent, type SessionManager } from '@strands-agents/sdk'
import type { StoredSession } from './store.ts'

const VERSION = 1
/** A snapshot can only be written whole, so the transcript is kept in pages of about this many characters. */
const PAGE_LENGTH = 32_000
const RECORD = 'acp-session'

const pageName = (page: number): string => `acp-transcript-${page}`

/**
 * Keeps a session's transcript and record wherever the agent's `SessionManager` keeps its messages. The manager's
 * storage is private and takes only snapshots of agents, so each document is the state of an agent that never runs.
 */
export class SnapshotStore {
  readonly #agent: Agent
  readonly #manager: SessionManager
  #lastPage = 0

  private constructor(agent: Agent, manager: SessionManager) {
    this.#agent = agent
    this.#manager = manager
  }

  /** Any plugin can stand in as a `sessionManager`, and only Strands' own has snapshots. */
  static of(agent: Agent): SnapshotStore | undefined {
    const manager = agent.sessionManager
    return typeof manager?.saveSnapshot === 'function' ? new SnapshotStore(agent, manager) : undefined
  }

  async *read(): AsyncGenerator<SessionUpdate> {
    for (let page = 0; ; page++) {
      const json = await this.#get(pageName(page))
      if (!json) return
      yield* JSON.parse(json) as SessionUpdate[]
    }
  }

  async append(_sessionId: string, updates: SessionUpdate[]): Promise<void> {
    let json: string | undefined
    while ((json = await this.#get(pageName(this.#lastPage))) && json.length > PAGE_LENGTH) this.#lastPage++
    await this.#put(pageName(this.#lastPage), [...(JSON.parse(json ?? '[]') as SessionUpdate[]), ...updates])
  }

  async record(): Promise<StoredSession | undefined> {
    const json = await this.#get(RECORD)
    return json ? (JSON.parse(json) as StoredSession) : undefined
  }

  save(record: StoredSession): Promise<void> {
    return this.#put(RECORD, record)
  }

  #carrier(id: string): Agent {
    return new Agent({ id, model: this.#agent.model, printer: false })
  }

  /** `isOurs` is false for a later version's document, and in a storage that has one place for all of a session's agents. */
  async #restore(id: string): Promise<{ isOurs: boolean; json?: string }> {
    const target = this.#carrier(id)
    if (!(await this.#manager.restoreSnapshot({ target }))) return { isOurs: true }
    const { acp, version, json } = target.appState.getAll()
    return acp === id && version === VERSION ? { isOurs: true, json: json as string } : { isOurs: false }
  }

  async #get(id: string): Promise<string | undefined> {
    return (await this.#restore(id)).json
  }

  async #put(id: string, document: unknown): Promise<void> {
    if (!(await this.#restore(id)).isOurs)
      throw new Error(`The snapshot "${id}" holds something else, and is left as it is.`)
    const target = this.#carrier(id)
    target.appState.set('acp', id)
    target.appState.set('version', VERSION)
    target.appState.set('json', JSON.stringify(document))
    await this.#manager.saveSnapshot({ target, isLatest: true })
  }
}
