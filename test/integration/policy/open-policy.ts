import { Effect, Fiber, ManagedRuntime, Stream } from 'effect'
import type { PendingRequest, ToolRequest } from '../../../common/approvals.ts'
import type { SessionRecord } from '../../../common/sessions.ts'
import { SessionStore } from '../../../main/history/index.ts'
import { requestFor } from '../../../main/policy/assess.ts'
import { Approvals, matchingEntries } from '../../../main/policy/index.ts'
import { servicesIn } from '../../../main/services.ts'
import { Secrets, SettingsFile } from '../../../main/settings/index.ts'
import { Database } from '../../../main/storage/database.ts'
import { Weft } from '../../support/weft.ts'
import { newRecord } from '../history/store.ts'

/** The policy's services on a scratch data folder, with one session in a scratch project. */
export async function openPolicy(initialSettings?: object | string, fields: Partial<SessionRecord> = {}) {
  const weft = new Weft()
  if (initialSettings) weft.writeSettings(initialSettings)
  const runtime = ManagedRuntime.make(servicesIn(weft.data))
  const run = runtime.runPromise
  const services = await run(
    Effect.all({
      approvals: Approvals,
      database: Database,
      sessions: SessionStore,
      settings: SettingsFile,
      secrets: Secrets,
    }),
  )
  const { approvals, database, sessions } = services

  async function newSession(more: Partial<SessionRecord> = {}) {
    const record = newRecord({ cwd: weft.project, project: weft.project, ...more })
    await run(sessions.create(record))
    return record
  }
  const session = await newSession(fields)
  const callOf = (request: string | ToolRequest, inSession = session) => ({
    ...(typeof request === 'string' ? requestFor({ type: 'command', text: request }) : request),
    session: inSession,
    item: 3,
    allowsOnce: true,
    onWaiting() {},
  })
  const pendingWhen = async (ready: (all: readonly PendingRequest[]) => boolean) =>
    (await run(approvals.pending.pipe(Stream.filter(ready), Stream.take(1), Stream.runCollect)))[0]!

  return {
    ...services,
    weft,
    run,
    session,
    newSession,
    pendingWhen,
    decide: (...args: Parameters<typeof callOf>) => run(approvals.decide(callOf(...args))),
    observe: (...args: Parameters<typeof callOf>) => run(approvals.observe(callOf(...args))),
    log: async (filter = {}) => (await run(Stream.runCollect(matchingEntries(database, filter)))).flat(),
    /** Makes a request, and waits until it is on a card. */
    async ask(...args: Parameters<typeof callOf>) {
      const known = (await pendingWhen(() => true)).map(({ id }) => id)
      const isNew = ({ id }: PendingRequest) => !known.includes(id)
      const fiber = runtime.runFork(approvals.decide(callOf(...args)))
      const card = (await pendingWhen((all) => all.some(isNew))).find(isNew)!
      const decision = () => run(Fiber.join(fiber))
      return {
        card,
        decision,
        withdraw: () => run(Fiber.interrupt(fiber)),
        answer: (answer: Parameters<typeof approvals.answer>[1]) =>
          run(approvals.answer(card.id, answer)).then(decision),
      }
    },
    async [Symbol.asyncDispose]() {
      await runtime.dispose()
      await weft.dispose()
    },
  }
}
