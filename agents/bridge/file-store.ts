import { createReadStream, existsSync } from 'node:fs'
import { appendFile, mkdir, readdir, readFile, rename, rm, writeFile } from 'node:fs/promises'
import { dirname, join, resolve } from 'node:path'
import { createInterface } from 'node:readline'
import type { SessionUpdate } from '@agentclientprotocol/sdk'
import type { MessageData } from '@strands-agents/sdk'
import { isSessionId, type SessionLog, type SessionStore, type StoredSession } from './store.ts'

const VERSION = 1
const PRIVATE = { mode: 0o600 }

async function replaceFile(file: string, text: string): Promise<void> {
  const temporary = `${file}.${crypto.randomUUID()}`
  await writeFile(temporary, text, PRIVATE)
  await rename(temporary, file)
}

/** One batch of entries a line. A line starts with its line break, so that one torn by a crash spoils no other. */
function lineLog<Entry>(fileOf: (sessionId: string) => string): SessionLog<Entry> {
  const line = (entries: Entry[]): string => `\n${JSON.stringify(entries)}`
  return {
    append: (sessionId, entries) => appendFile(fileOf(sessionId), line(entries), PRIVATE),
    replace: (sessionId, entries) => replaceFile(fileOf(sessionId), line(entries)),
    async *read(sessionId) {
      const file = fileOf(sessionId)
      if (!existsSync(file)) return
      for await (const text of createInterface({ input: createReadStream(file) })) {
        try {
          if (text) yield* JSON.parse(text) as Entry[]
        } catch {
          console.error(`An unfinished entry of ${file} was skipped.`)
        }
      }
    },
  }
}

/** Keeps all there is to know of a session in one private folder, `<folder>/<session id>/`. */
export class FileSessionStore implements SessionStore {
  readonly #folder: string
  readonly transcript = lineLog<SessionUpdate>((id) => this.#path(id, 'transcript.jsonl'))
  readonly context = lineLog<MessageData>((id) => this.#path(id, 'context.jsonl'))

  constructor(folder: string) {
    this.#folder = resolve(folder)
  }

  async list(): Promise<StoredSession[]> {
    if (!existsSync(this.#folder)) return []
    const sessions: StoredSession[] = []
    for (const id of (await readdir(this.#folder)).filter(isSessionId)) {
      // One damaged session must not hide the others.
      const session = await this.get(id).catch((error: Error) => console.error(error.message))
      if (session) sessions.push(session)
    }
    return sessions
  }

  async get(sessionId: string): Promise<StoredSession | undefined> {
    const file = this.#path(sessionId, 'session.json')
    if (!existsSync(file)) return undefined
    try {
      const { version, ...session } = JSON.parse(await readFile(file, 'utf8')) as StoredSession & { version: unknown }
      if (version !== VERSION) throw new Error('another version wrote it')
      return session
    } catch (cause) {
      throw new Error(`${file} cannot be read, and is left as it is: ${(cause as Error).message}`, { cause })
    }
  }

  async save(session: StoredSession): Promise<void> {
    const file = this.#path(session.sessionId, 'session.json')
    await mkdir(dirname(file), { recursive: true, mode: 0o700 })
    await replaceFile(file, JSON.stringify({ version: VERSION, ...session }))
  }

  delete(sessionId: string): Promise<void> {
    return rm(this.#path(sessionId, '.'), { recursive: true, force: true })
  }

  #path(sessionId: string, name: string): string {
    if (!isSessionId(sessionId)) throw new Error(`"${sessionId}" is not a session id.`)
    return join(this.#folder, sessionId, name)
  }
}
