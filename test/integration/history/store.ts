import { randomUUID } from 'node:crypto'
import { Effect, Layer, ManagedRuntime, Stream } from 'effect'
import type { SessionRecord } from '../../../common/sessions.ts'
import { type Part, Sequencer } from '../../../common/transcript/index.ts'
import { HistoryLayer, Journal, SessionStore } from '../../../main/history/index.ts'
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
  const append = async (id: string, parts: readonly Part[], at = Date.now()) => {
    const sequencer = new Sequencer(await run(journal.position(id)))
    await run(
      journal.append(
        id,
        parts.map((part, position) => sequencer.place(part, at + position)),
      ),
    )
  }
  return {
    ...services,
    run,
    append,
    close: () => runtime.dispose(),
    entries: async (id: string, after = 0) => (await run(Stream.runCollect(journal.entries(id, after)))).flat(),
    async add(parts: readonly Part[], fields: Partial<SessionRecord> = {}) {
      const record = newRecord(fields)
      await run(sessions.create(record))
      await append(record.id, parts, record.updatedAt)
      return record.id
    },
  }
}
export type OpenHistory = Awaited<ReturnType<typeof openHistory>>
