import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { flags } from './wire.ts'

export interface Session {
  sessionId: string
  cwd: string
  title?: string
  updatedAt: string
  prompts: string[]
  /** What `session/load` replays. */
  history: object[]
  options: Record<string, string | boolean>
  opened?: { method: string; params: object }
}

const inMemory = new Map<string, Session>()
const fileOf = (sessionId: string) => join(flags.store!, `${sessionId}.json`)

export function save(session: Session) {
  inMemory.set(session.sessionId, session)
  if (!flags.store) return
  mkdirSync(flags.store, { recursive: true })
  writeFileSync(fileOf(session.sessionId), JSON.stringify(session))
}

/** `reread`: another process may have added to it since. */
export function find(sessionId: string, reread = false): Session {
  if (flags.store && (reread || !inMemory.has(sessionId)) && existsSync(fileOf(sessionId))) {
    inMemory.set(sessionId, JSON.parse(readFileSync(fileOf(sessionId), 'utf8')))
  }
  const session = inMemory.get(sessionId)
  if (!session) throw { code: -32002, message: `Unknown session: ${sessionId}` }
  return session
}

export function all() {
  const stored = flags.store && existsSync(flags.store) ? readdirSync(flags.store) : []
  const ids = stored.filter((name) => name.endsWith('.json')).map((name) => name.slice(0, -'.json'.length))
  return [...new Set([...inMemory.keys(), ...ids])].sort().map((id) => find(id))
}

export function remove(sessionId: string) {
  find(sessionId)
  inMemory.delete(sessionId)
  if (flags.store) rmSync(fileOf(sessionId))
}
