import { randomUUID } from 'node:crypto'
import { resolve } from 'node:path'
import { Effect, Queue, Stream } from 'effect'
import type { WeftError } from '../../common/errors.ts'
import type { ImportProgress } from '../../common/history.ts'
import { Sequencer, textOf } from '../../common/transcript/index.ts'
import { Agents } from '../agents/index.ts'
import { type Journal, stagedImport, updateSession } from '../history/index.ts'
import { Secrets } from '../settings/index.ts'
import { expandHome } from '../storage/data-folder.ts'
import { Database } from '../storage/database.ts'
import { Frame } from './frame.ts'

type Listed = Stream.Success<ReturnType<Agents['Service']['listSessions']>>

const KNOWN = 'SELECT 1 FROM sessions WHERE (agent = ? AND agent_session_id = ?) OR id = ?'

/** Gives false when Weft has the session already. */
const importOne = Effect.fnUntraced(function* (agent: string, { sessionId, cwd, title, updatedAt, boundTo }: Listed) {
  const agents = yield* Agents
  const { redactor } = yield* Secrets
  const database = yield* Database
  if (yield* database.read((sql) => sql.get(KNOWN, agent, sessionId, boundTo ?? null))) return false

  const at = Math.min(new Date(updatedAt ?? NaN).getTime() || Infinity, Date.now())
  const record = {
    id: randomUUID(),
    agent,
    title: '',
    renamed: false,
    cwd,
    project: cwd,
    createdAt: at,
    updatedAt: at,
    pinned: false,
    archived: false,
    unread: false,
  }
  const frame = new Frame(redactor)
  const sequencer = new Sequencer()
  let name = title
  const batches = Stream.map(Stream.chunks(agents.replay(record, sessionId)), (parts) => {
    for (const part of parts) {
      if (part.type === 'prompt') name ||= textOf(part.blocks)
      frame.add(part)
    }
    // A replay has no timing of its own.
    return frame.take().map(({ part }) => sequencer.place(part, at))
  })
  return yield* stagedImport(record, batches, {
    // Claimed at the start, so that two imports at once add the session only once.
    claim: (sql) =>
      !sql.get(KNOWN, agent, sessionId, null) &&
      sql.run('UPDATE sessions SET agent_session_id = ? WHERE id = ?', sessionId, record.id).changes > 0,
    finish: (sql) => updateSession(sql, record.id, { title: name ?? '', renamed: Boolean(name) }),
  })
})

/** Imports the sessions that an agent has of its own. One that fails is reported, and the others go on. */
export const importAgentSessions = (
  agent: string,
  cwd?: string,
): Stream.Stream<ImportProgress, WeftError, Agents | Database | Journal | Secrets> =>
  Stream.callback<ImportProgress, WeftError, Agents | Database | Journal | Secrets>(
    (queue) =>
      Effect.gen(function* () {
        const agents = yield* Agents
        let progress: ImportProgress = { phase: 'listing', found: 0, imported: 0, known: 0, failed: [] }
        const report = (change: Partial<ImportProgress>): void =>
          void Queue.offerUnsafe(queue, (progress = { ...progress, ...change }))

        const listed = new Map<string, Listed>()
        report({})
        yield* Stream.runForEach(agents.listSessions(agent, { cwd: cwd && resolve(expandHome(cwd)) }), (session) =>
          Effect.sync(() => report({ found: listed.set(session.sessionId, session).size })),
        )

        for (const session of listed.values()) {
          const title = session.title ?? session.sessionId
          report({ phase: 'importing', found: listed.size, current: title })
          yield* Effect.match(importOne(agent, session), {
            onSuccess: (added) => report(added ? { imported: progress.imported + 1 } : { known: progress.known + 1 }),
            onFailure: ({ message }) => report({ failed: [...progress.failed, { title, message }] }),
          })
        }
        report({ phase: 'done', current: undefined })
      }).pipe(Queue.into(queue)),
    { bufferSize: 1, strategy: 'sliding' },
  )
