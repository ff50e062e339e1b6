import { randomUUID } from 'node:crypto'
import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { Effect, Layer, ManagedRuntime, Stream } from 'effect'
import type { HistoryFilter } from '../../../common/history.ts'
import type { SessionRecord } from '../../../common/sessions.ts'
import { type Part, Sequencer } from '../../../common/transcript/index.ts'
import { HistoryLayer, Journal, SessionStore } from '../../../main/history/index.ts'
import { search } from '../../../main/history/search/search.ts'
import { DataFolder } from '../../../main/storage/data-folder.ts'
import { Database } from '../../../main/storage/database.ts'

export const newRecord = (fields: Partial<SessionRecord> = {}): SessionRecord => ({
  id: randomUUID(),
  agent: 'coder',
  title: 'A session',
  renamed: false,
  cwd: '/projects/app',
  project: '/projects/app',
  createdAt: 1_700_000_000_000,
  updatedAt: 1_700_000_000_000,
  pinned: false,
  archived: false,
  unread: false,
  ...fields,
})

/** The history services on a data folder, as one Weft process has them. */
export async function openHistory(folder: string) {
  const runtime = ManagedRuntime.make(
    HistoryLayer.pipe(Layer.provideMerge(Database.layer), Layer.provideMerge(DataFolder.layer(folder))),
  )
  const run = runtime.runPromise
  const services = await run(Effect.all({ database: Database, journal: Journal, sessions: SessionStore }))
  const { journal, sessions } = services
  const append = async (id: string, parts: readonly Part[], at = Date.now(), pause = 1) => {
    const sequencer = new Sequencer(await run(journal.position(id)))
    await run(
      journal.append(
        id,
        parts.map((part, position) => sequencer.place(part, at + position * pause)),
      ),
    )
  }
  return {
    ...services,
    run,
    append,
    first: async <A, E>(feed: Stream.Stream<A, E, Journal | SessionStore>) =>
      (await run(Stream.runCollect(Stream.take(feed, 1))))[0],
    close: () => runtime.dispose(),
    entries: async (id: string, after = 0) => (await run(Stream.runCollect(journal.entries(id, after)))).flat(),
    search: async (query: string, filter: HistoryFilter = {}, limit = 50) =>
      (await run(Stream.runCollect(search(services.database, { query, filter, limit })))).flat(),
    add: async (parts: readonly Part[], fields: Partial<SessionRecord> = {}) => {
      const record = newRecord(fields)
      await run(sessions.create(record))
      await append(record.id, parts, record.updatedAt)
      return record.id
    },
  }
}
export type OpenHistory = Awaited<ReturnType<typeof openHistory>>

/** A scratch data folder for one test. Whatever it opens is closed afterwards. */
export function scratchHistory() {
  const folder = mkdtempSync(join(tmpdir(), 'weft-history-'))
  const opened: OpenHistory[] = []
  return {
    folder,
    file: join(folder, 'history.db'),
    async open() {
      opened.push(await openHistory(folder))
      return opened.at(-1)!
    },
    async [Symbol.asyncDispose]() {
      for (const history of opened) await history.close()
      rmSync(folder, { recursive: true })
    },
  }
}

/** Stores finished sessions in a data folder, and gives their ids. */
export async function addSessions(
  folder: string,
  ...sessions: (readonly [readonly Part[], Partial<SessionRecord>?])[]
) {
  const history = await openHistory(folder)
  const ids: string[] = []
  for (const [parts, fields] of sessions) ids.push(await history.add(parts, fields))
  await history.close()
  return ids
}
