import type { MaybePromise, SessionInfo, SessionUpdate } from '@agentclientprotocol/sdk'
import type { MessageData } from '@strands-agents/sdk'

/** What ACP knows of a session and the agent does not. */
export interface StoredSession extends SessionInfo {
  createdAt?: string
  /** The mode and the other options that the client has set, by id. */
  choices?: Record<string, string>
  /** What the session has cost so far, in US dollars. */
  cost?: number
  /** The agent has a `SessionManager`, so the conversation is in a second place that a delete must clear. */
  hasSessionManager?: boolean
}

export interface SessionLog<Entry> {
  read(sessionId: string): AsyncIterable<Entry>
  /** Stores all of the entries or none. */
  append(sessionId: string, entries: Entry[]): MaybePromise<void>
  replace(sessionId: string, entries: Entry[]): MaybePromise<void>
}

export interface SessionStore {
  /** `cwd` is a hint: the bridge filters whatever comes back. */
  list(filter: { cwd?: string }): MaybePromise<StoredSession[]>
  save(session: StoredSession): MaybePromise<void>
  /** A faster way to find one session than `list`. */
  get?(sessionId: string): MaybePromise<StoredSession | undefined>
  delete?(sessionId: string): MaybePromise<void>
  /** All that the client was shown, for `session/load`. */
  transcript?: SessionLog<SessionUpdate>
  /** The messages that the model sees, for an agent with no `SessionManager`. */
  context?: SessionLog<MessageData>
}

/** Ids become file names and storage keys, here and in the factory. */
export const isSessionId = (id: string): boolean => /^[\w-]{1,128}$/.test(id)

export async function findStored(store: SessionStore | undefined, id: string): Promise<StoredSession | undefined> {
  if (store?.get) return store.get(id)
  return (await store?.list({}))?.find(({ sessionId }) => sessionId === id)
}

/** A failed write must not fail the user's turn. Says whether it worked. */
export async function tryWrite(sessionId: string, write: () => MaybePromise<void>): Promise<boolean> {
  try {
    await write()
    return true
  } catch (error) {
    console.error(`Session ${sessionId} could not be saved:`, error)
    return false
  }
}
