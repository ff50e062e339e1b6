import { Effect, Exit, Scope } from 'effect'
import { type Part, Sequencer } from '../../common/transcript/index.ts'
import { newRecord, openHistory } from '../integration/history/store.ts'
import { test as base } from './window.ts'

/** A session that the test writes as another Weft process would, so that it decides what arrives in which frame. */
interface Recording {
  id: string
  /** `pause` is the time between parts on the journal's clock. */
  add(parts: readonly Part[], pause?: number): Promise<void>
}

export const test = base.extend<{ record: (parts: readonly Part[], title?: string) => Promise<Recording> }>({
  record: async ({ weft }, use) => {
    const history = await openHistory(weft.data)
    const { run, sessions, journal } = history
    const leases = Effect.runSync(Scope.make())
    await use(async (first, title = 'A session') => {
      const record = newRecord({ title, cwd: weft.project, project: weft.project })
      await run(sessions.create(record))
      await run(Scope.provide(sessions.lease(record.id), leases))
      const sequencer = new Sequencer()
      let clock = Date.now()
      const add = (parts: readonly Part[], pause = 1) =>
        run(
          journal.append(
            record.id,
            parts.map((part) => sequencer.place(part, (clock += pause))),
          ),
        )
      await add(first)
      return { id: record.id, add }
    })
    await run(Scope.close(leases, Exit.void))
    await history.close()
  },
})
